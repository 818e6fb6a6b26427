// When to collect, and how much to keep.
//
// These are pure functions over a number type N, which needs only arithmetic, comparisons, min and
// max. All sizes are in bytes.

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

// A budget takes at most half of the room under the heap limit, so that the cycle it leads to has
// the other half to copy into.
template <class N>
N fit_to_room(const PacingRules<N>& rules, const N& wanted, const N& room) {
  return max(rules.block, min(wanted, room / 2));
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

// Free memory that is worth keeping backed, as the next cycles would only fault it in again.
template <class N>
N spare_backing(const N& nursery, const N& used) {
  return nursery * 2 + used / 2;
}

// Compaction costs a second pass over everything live, so an ordinary major wants a real gain.
template <class N>
auto compaction_pays(const N& gained, const N& used) {
  return gained * 8 >= used;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::policy
