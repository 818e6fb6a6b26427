// When to collect, and how much to keep.
//
// These are pure functions over a number type N, which needs only arithmetic, comparisons, min and
// max. All sizes are in bytes. midden-prove runs them on symbolic numbers, so none may branch.

#pragma once

#include <algorithm>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::policy {

using std::max;
using std::min;

template <class N>
struct PacingRules {
  N block;
  N min_nursery;
  N max_nursery;
  N min_old_growth;
  N old_growth_percent;
};

// The budgets, and what has been spent of them.
template <class N>
struct Pace {
  N nursery_budget;
  N old_growth_budget;

  // Since the last cycle.
  N allocated{};
  N external_added{};
  // Since the last major.
  N old_growth{};
  // Counted a cycle late, when copying would have tenured it, at the default age, so that a program
  // whose data all lives gains no major by it.
  N early_growth{};
  N external_floor{};  // the least that a cycle has left
};

// What a finished cycle leaves.
template <class N>
struct Aftermath {
  N small_survivors;  // young ones
  N old_growth;       // blocks that turned old count in full
  N early_growth;     // more: small blocks that were promoted in place
  N old;
  N external;
  N room;
};

// A budget takes at most half of the room under the heap limit, so that the cycle it leads to has
// the other half to copy into.
template <class N>
N fit_to_room(const PacingRules<N>& rules, const N& wanted, const N& room) {
  return max(rules.block, min(wanted, room / 2));
}

// Each mutator that allocates has a cache of its own, and a pause stops them all, so each adds to
// the least nursery.
template <class N>
PacingRules<N> shared_among(PacingRules<N> rules, const N& mutators) {
  rules.min_nursery = min(max(rules.min_nursery * mutators, rules.min_nursery), rules.max_nursery);
  return rules;
}

// What may be allocated before the next cycle. A nursery that stays in cache allocates fastest, but
// a minor costs what survives it, so the budget follows the survivors.
template <class N>
N nursery_budget(const PacingRules<N>& rules, const N& small_survivors, const N& room) {
  const N wanted = min(max(small_survivors * 64, rules.min_nursery), rules.max_nursery);
  return fit_to_room(rules, wanted, room);
}

// How far the old generation may grow before the next major. It counts from what the last major
// left, so no amount of live data can make one major call for another.
template <class N>
N old_growth_budget(const PacingRules<N>& rules, const N& live, const N& room) {
  const N wanted = max(rules.min_old_growth, live * rules.old_growth_percent / 100);
  return fit_to_room(rules, wanted, room);
}

template <class N>
Pace<N> first_pace(const PacingRules<N>& rules, const N& initial_nursery, const N& room) {
  return {fit_to_room(rules, initial_nursery, room), old_growth_budget(rules, N{}, room)};
}

template <class N>
auto cycle_is_due(const Pace<N>& pace) {
  return pace.allocated + pace.external_added >= pace.nursery_budget;
}

template <class N>
N unspent_nursery(const Pace<N>& pace) {
  return pace.nursery_budget - min(pace.nursery_budget, pace.allocated + pace.external_added);
}

template <class N>
N external_growth(const Pace<N>& pace, const N& external) {
  return external - min(external, pace.external_floor);
}

template <class N>
auto major_is_due(const Pace<N>& pace, const N& external) {
  return pace.old_growth + external_growth(pace, external) >= pace.old_growth_budget;
}

template <class N>
Pace<N> after_young_allocation(Pace<N> pace, const N& bytes) {
  pace.allocated = pace.allocated + bytes;
  return pace;
}

template <class N>
Pace<N> after_old_allocation(Pace<N> pace, const N& bytes) {
  pace.old_growth = pace.old_growth + bytes;
  return after_young_allocation(pace, bytes);
}

template <class N>
Pace<N> after_external_allocation(Pace<N> pace, const N& bytes) {
  pace.external_added = pace.external_added + bytes;
  return pace;
}

template <class N>
Pace<N> after_minor(const PacingRules<N>& rules, const Pace<N>& pace, const Aftermath<N>& left) {
  return {.nursery_budget = nursery_budget(rules, left.small_survivors, left.room),
          .old_growth_budget = pace.old_growth_budget,
          .old_growth = pace.old_growth + pace.early_growth + left.old_growth,
          .early_growth = left.early_growth,
          .external_floor = min(pace.external_floor, left.external)};
}

template <class N>
Pace<N> after_major(const PacingRules<N>& rules, const Aftermath<N>& left) {
  return {.nursery_budget = nursery_budget(rules, left.small_survivors, left.room),
          .old_growth_budget = old_growth_budget(rules, left.old + left.external, left.room),
          .external_floor = left.external};
}

// Free memory that is worth keeping backed, as the next cycles would only fault it in again.
template <class N>
N spare_backing(const N& nursery, const N& used) {
  return nursery * 2 + used / 2;
}

// What the next cycle is likely to copy: as much as the last, or all that is still young and as
// much again. Memory is backed ahead on the strength of it, so a wrong guess may cost only a small
// part of what the heap holds anyway.
template <class N>
N expected_copy(const N& copied, const N& young, const N& old, const N& nursery) {
  return min(max(copied, young * 2), (old + nursery) / 12);
}

// Compaction costs a second pass over everything live, so an ordinary major wants a real gain.
template <class N>
auto compaction_pays(const N& gained, const N& used) {
  return gained * 8 >= used;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::policy
