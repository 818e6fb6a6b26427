// When to promote the young generation in place.
//
// Copying is wasted on a nursery that nearly all survives, but promoting in place makes its garbage
// old. So each way of doing that has a budget, which is checked before it is charged and which a
// major restores. Like pacing.h, these are pure functions over a number type N. Sizes are in bytes.

#pragma once

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::policy {

template <class N>
struct PromotionRules {
  N in_place_percent;
  N untraced_budget;
  N dead_budget;
};

// Since the last major.
template <class N>
struct PromotionDebt {
  N untraced;  // whole blocks, any of which may be garbage
  N dead;      // known garbage, in blocks that were promoted after a trace
};

// A few objects tell nothing of the next nursery, and are cheap to copy.
template <class N>
auto is_telling(const N& small_young, const N& nursery) {
  return small_young * 4 >= nursery;
}

// Only copying refills the old generation's holes. While they could take a whole nursery, promoting
// in place would grow the heap for nothing.
template <class N>
auto holes_have_room(const N& holes, const N& small_young) {
  return holes >= small_young;
}

// A sample counts small objects only, so it cannot vouch for a nursery that is mostly large ones
// that it did not reach.
template <class N>
auto sample_can_vouch(const N& small_young, const N& young_in_doubt) {
  return small_young * 2 >= young_in_doubt;
}

template <class N>
auto is_dense(const PromotionRules<N>& rules, const N& live, const N& allocated) {
  return live * 100 >= allocated * rules.in_place_percent;
}

template <class N>
auto affords_untraced(const PromotionRules<N>& rules, const PromotionDebt<N>& debt,
                      const N& young) {
  return debt.untraced + young <= rules.untraced_budget;
}

template <class N>
auto affords_dead(const PromotionRules<N>& rules, const PromotionDebt<N>& debt, const N& dead) {
  return debt.dead + dead <= rules.dead_budget;
}

template <class N>
PromotionDebt<N> after_untraced(const PromotionDebt<N>& debt, const N& young) {
  return {debt.untraced + young, debt.dead};
}

template <class N>
PromotionDebt<N> after_traced(const PromotionDebt<N>& debt, const N& dead) {
  return {debt.untraced, debt.dead + dead};
}

}  // namespace midden::inline MIDDEN_FLAVOUR::policy
