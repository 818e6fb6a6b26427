// When to collect, and how much to keep.
//
// Three budgets start cycles: the nursery's, the old generation's growth, and the turnover after
// which old data is looked at again. A ceiling, which follows live data, trims them all and the
// spare memory too, so that together they keep the promise of footprint.
//
// These are pure functions over a number type N, which needs only arithmetic, comparisons, min and
// max. All sizes are in bytes. midden-prove runs them on symbolic numbers, so none may branch.

#pragma once

#include <algorithm>
#include <cstdint>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::policy {

using std::max;
using std::min;

// More than any machine has, and little enough that no rule overflows.
inline constexpr std::uint64_t unbounded = std::uint64_t{1} << 48U;

template <class N>
struct PacingRules {
  N block;
  N min_nursery;
  N max_nursery;
  N min_old_growth;
  N old_growth_percent;
};

// The budgets, and what has been spent of them. "External" covers all that lies off the heap: what
// the program declares, and the tables of IDs and finalizers.
template <class N>
struct Pace {
  N nursery_budget;
  N external_budget;  // the part of it that external bytes may take
  N wary_budget;      // the whole of it, once there are any
  N old_growth_budget;
  N block_ceiling;  // the most that is worth keeping backed

  // Since the last cycle.
  N allocated{};
  N external_added{};
  N external_left{};  // by that cycle

  // As the last major left things.
  N live{};
  N live_external{};   // of those that it left, the ones that seem to be in use
  N external_grown{};  // since the major before
  N revived{};
  N full_growth_budget{};  // before the ceiling trims it
  // Survivors say what is live only until a major has measured it, after which this is zero.
  N trusted_survivors{};

  // Since the last major.
  N old_growth{};
  // Counted a cycle late, when copying would have tenured it, at the default age, so that a program
  // whose data all lives gains no major by it.
  N early_growth{};
  N external_floor{};  // the least that has lasted from one cycle to the next
  N turnover{};        // all that was allocated, up to the last cycle
  N excess{};          // of the footprint, over what a heap with nothing live may have
};

// What a finished cycle leaves.
template <class N>
struct Aftermath {
  N allocated;        // in objects, since the cycle before
  N small_survivors;  // young ones, but for the revived
  N untraced;         // those of them that only a sample vouched for, so they may be garbage
  N revived;          // kept only for their finalizers, so they are about to be garbage
  N old_growth;       // blocks that turned old count in full
  N early_growth;     // more: small blocks that were promoted in place
  N old;
  N used;  // in blocks, less the garbage that awaits its sweep
  N external;
  N room;
};

template <class N>
N excess_of(const N& bytes, const N& over) {
  return bytes - min(bytes, over);
}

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

// The most that blocks and external bytes should take up together. It lies a little under the
// promised footprint, which the side tables share.
template <class N>
N ceiling(const PacingRules<N>& rules, const N& live) {
  const N slack = rules.max_nursery + min(rules.min_old_growth, N{unbounded});
  return live + live / 4 + live * rules.old_growth_percent / 100 + slack * 7 / 8;
}

template <class N>
N traced_survivors(const Aftermath<N>& left) {
  return excess_of(left.small_survivors, left.untraced);
}

template <class N>
N still_young(const Aftermath<N>& left) {
  return excess_of(left.small_survivors + left.revived, left.old_growth + left.early_growth);
}

// The greatest nursery that fits in the headroom with its survivors' copies. Those are expected to
// be as many as last time. Should survival jump, they may be all that is still young and most of
// what is live. They cannot be more than all that will be young.
template <class N>
N affordable_nursery(const PacingRules<N>& rules, const Aftermath<N>& left, const N& live,
                     const N& headroom) {
  const N copies =
      max(traced_survivors(left) * 5 / 4, still_young(left) + min(live, rules.max_nursery) * 3 / 4);
  return max(excess_of(headroom, copies), excess_of(headroom, still_young(left)) / 2);
}

// What may be allocated before the next cycle. A nursery that stays in cache allocates fastest, but
// a minor costs what survives it, so the budget follows the survivors.
template <class N>
N nursery_budget(const PacingRules<N>& rules, const Aftermath<N>& left, const N& affordable) {
  const N wanted = min(left.small_survivors * 64, rules.max_nursery);
  return fit_to_room(rules, max(min(wanted, affordable), rules.min_nursery), left.room);
}

// How far the old generation may grow before the next major. It counts from what the last major
// left, so no amount of live data can make one major call for another.
template <class N>
N old_growth_budget(const PacingRules<N>& rules, const N& live, const N& room) {
  const N wanted = max(rules.min_old_growth, live * rules.old_growth_percent / 100);
  return fit_to_room(rules, wanted, room);
}

// Free memory that is worth keeping backed, as the next cycles would only fault it in again.
template <class N>
N spare_backing(const Pace<N>& pace, const N& used) {
  return min(pace.nursery_budget * 2 + used / 2, excess_of(pace.block_ceiling, used));
}

template <class N>
Pace<N> first_pace(const PacingRules<N>& rules, const N& initial_nursery, const N& room) {
  const N nursery = fit_to_room(rules, initial_nursery, room);
  const N growth = old_growth_budget(rules, N{}, room);
  return {.nursery_budget = nursery,
          .external_budget = nursery,
          .wary_budget = nursery,
          .old_growth_budget = growth,
          .block_ceiling = ceiling(rules, N{}),
          .full_growth_budget = growth,
          .trusted_survivors = N{unbounded}};
}

template <class N>
N unspent_nursery(const Pace<N>& pace) {
  const N wary = pace.wary_budget + excess_of(N{1}, pace.external_added) * unbounded;
  return min(excess_of(min(pace.nursery_budget, wary), pace.allocated + pace.external_added),
             excess_of(pace.external_budget, pace.external_added));
}

template <class N>
auto cycle_is_due(const Pace<N>& pace) {
  return unspent_nursery(pace) <= N{};
}

template <class N>
N external_growth(const Pace<N>& pace, const N& external) {
  return excess_of(external, pace.external_floor);
}

template <class N>
auto growth_is_spent(const Pace<N>& pace, const N& external) {
  return pace.old_growth + external_growth(pace, external) >= pace.old_growth_budget;
}

// Old data may be dropped while nothing is promoted, and only a major can tell. So one is due after
// a turnover that dwarfs its cost, unless the heap is small even if all that has gone. What was
// revived is known to be garbage, and costs nothing to free.
template <class N>
auto old_data_is_stale(const PacingRules<N>& rules, const Pace<N>& pace) {
  const N wait = pace.live * 12 + rules.max_nursery;
  const N at_stake = min(pace.live + pace.revived + pace.external_floor, pace.excess);
  return min(at_stake, excess_of(pace.turnover, wait)) > N{};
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

// What the last major found live. Until there has been one, what the last minor traced.
template <class N>
N known_live(const Pace<N>& pace, const Aftermath<N>& left) {
  return max(pace.live + pace.live_external, min(traced_survivors(left), pace.trusted_survivors));
}

// Finalizers give back external bytes after the major that counted them as live. Near the ceiling
// a major comes early, though never so early that majors would follow one another.
template <class N>
N trimmed_growth_budget(const PacingRules<N>& rules, const Pace<N>& pace, const Aftermath<N>& left,
                        const N& headroom) {
  const N growth = min(pace.full_growth_budget,
                       old_growth_budget(rules, pace.live + pace.live_external, N{4 * unbounded}));
  const N affordable = pace.old_growth + external_growth(pace, left.external) +
                       excess_of(headroom, rules.min_nursery + traced_survivors(left));
  return max(max(rules.block, growth / 8), min(growth, affordable));
}

// Shares out what lies under the ceiling, once a cycle has brought the accounts up to date.
template <class N>
Pace<N> with_new_budgets(const PacingRules<N>& rules, Pace<N> pace, const Aftermath<N>& left) {
  const N live = known_live(pace, left);
  const N limit = excess_of(ceiling(rules, live), left.external);
  const N headroom = excess_of(limit, left.used);
  pace.nursery_budget =
      nursery_budget(rules, left, affordable_nursery(rules, left, live, headroom));

  // Spare blocks are of no use to external bytes, so these get a share of their own, which doubles
  // while they use it up.
  const N unclaimed = excess_of(headroom, pace.nursery_budget * 2 + left.used / 2);
  pace.external_budget =
      min(pace.nursery_budget, max(max(pace.external_added * 2, rules.min_nursery), unclaimed));
  // A finalizer is one such, and may revive all of the nursery, whose copy must then fit too.
  pace.wary_budget = max(excess_of(headroom, still_young(left)) * 2 / 5, rules.min_nursery);
  pace.block_ceiling = excess_of(limit, pace.external_budget);
  pace.old_growth_budget = trimmed_growth_budget(rules, pace, left, headroom);

  const N footprint =
      left.used + max(spare_backing(pace, left.used), pace.nursery_budget) + left.external;
  pace.excess = excess_of(footprint, ceiling(rules, N{}));
  pace.allocated = pace.external_added = N{};
  pace.external_left = left.external;
  return pace;
}

template <class N>
Pace<N> after_minor(const PacingRules<N>& rules, Pace<N> pace, const Aftermath<N>& left) {
  pace.old_growth = pace.old_growth + pace.early_growth + left.old_growth;
  pace.early_growth = left.early_growth;
  pace.external_floor = min(pace.external_floor, excess_of(left.external, pace.external_added));
  pace.live_external = min(pace.live_external, pace.external_floor);
  pace.turnover = min(pace.turnover + left.allocated + pace.external_added, N{32 * unbounded});
  return with_new_budgets(rules, pace, left);
}

template <class N>
Pace<N> after_major(const PacingRules<N>& rules, Pace<N> pace, const Aftermath<N>& left) {
  pace.live = excess_of(left.old, left.revived);
  pace.revived = left.revived;
  // Nothing says who owns external bytes. If anything was revived, it may own all the new ones, and
  // those of the round before if its finalizer has renewed itself.
  const N grown =
      external_growth(pace, min(pace.external_left + pace.external_added, N{unbounded}));
  const N doubtful = min(grown + pace.external_grown, min(left.revived, N{1}) * unbounded);
  pace.live_external = excess_of(left.external, doubtful);
  pace.external_grown = grown;
  pace.full_growth_budget = old_growth_budget(rules, pace.live + pace.live_external, left.room);
  pace.trusted_survivors = pace.old_growth = pace.early_growth = pace.turnover = N{};
  pace.external_floor = left.external;
  return with_new_budgets(rules, pace, left);
}

// Before the first major, only a traced minor can raise the ceiling. Near the ceiling a minor
// therefore traces, or a program whose data all lives would get an early major.
template <class N>
auto must_measure_live(const PacingRules<N>& rules, const Pace<N>& pace, const N& used) {
  return min(pace.trusted_survivors, excess_of(used + rules.max_nursery / 4, pace.block_ceiling)) >
         N{};
}

// Whether a major that finds so much live must pack it, if the blocks are still in use afterwards.
template <class N>
auto is_bloated(const PacingRules<N>& rules, const N& live, const N& used) {
  return used + rules.min_nursery > ceiling(rules, live);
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
