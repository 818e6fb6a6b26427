// What the policy model knows of a heap. All sizes are in bytes.

#pragma once

#include <cstdint>

#include "models/policy/number.h"
#include "policy/pacing.h"
#include "policy/promotion.h"

namespace midden::models {

// Every size in the model is below this.
inline constexpr std::uint64_t size_limit_bytes = std::uint64_t{1} << 48U;
inline constexpr std::uint64_t max_old_growth_percent = 1000;
inline constexpr std::uint64_t max_in_place_percent = 100;

struct Configuration {
  policy::PacingRules<Number> pacing{
      Number::unknown("block"), Number::unknown("min_nursery"), Number::unknown("max_nursery"),
      Number::unknown("min_old_growth"), Number::unknown("old_growth_percent")};
  policy::PromotionRules<Number> promotion{Number::unknown("in_place_percent"),
                                           Number::unknown("untraced_budget"),
                                           Number::unknown("dead_budget")};
  Number initial_nursery = Number::unknown("initial_nursery");
  Number capacity = Number::unknown("capacity");
  // The most that is allocated once the pacer has said to go ahead: one request from each thread,
  // or all of a no-collection scope.
  Number largest_request = Number::unknown("largest_request");
};

struct PolicyState {
  // The collector's own accounts. Only its templates write them.
  policy::Pace<Number> pace;
  policy::PromotionDebt<Number> debt;
  z3::expr exact = z3_context().bool_val(true);  // as Number::exact, for all that they ever held

  // What has really happened, by which the claims judge those accounts.
  Number young{};
  Number old{};
  Number external{};
  Number ever_allocated{};
  Number ever_reclaimed{};
  // Since the last cycle.
  Number spent{};
  Number request{};  // of that, since the pacer last said to go ahead
  // As the last major left it.
  Number live{};
  Number allowed_growth{};
  Number needed_growth{};
  // Since the last major.
  Number promoted_untraced{};
  Number promoted_dead{};
  Number padding{};  // what blocks that turned old have beyond their objects
  Number external_growth{};
  Number largest_promotion{};  // by one minor, with padding

  Number growth() const { return old - live + padding; }
};

// Calls `visit(name, number)`.
template <class State, class Visit>
void for_each_account(State& state, Visit visit) {
  visit("pace.nursery_budget", state.pace.nursery_budget);
  visit("pace.old_growth_budget", state.pace.old_growth_budget);
  visit("pace.allocated", state.pace.allocated);
  visit("pace.external_added", state.pace.external_added);
  visit("pace.old_growth", state.pace.old_growth);
  visit("pace.early_growth", state.pace.early_growth);
  visit("pace.external_floor", state.pace.external_floor);
  visit("debt.untraced", state.debt.untraced);
  visit("debt.dead", state.debt.dead);
  static_assert(sizeof(state.pace) + sizeof(state.debt) == 9 * sizeof(Number),
                "a new account of the policy's needs a line here");
}

template <class State, class Visit>
void for_each_number(State& state, Visit visit) {
  for_each_account(state, visit);
  visit("young", state.young);
  visit("old", state.old);
  visit("external", state.external);
  visit("ever_allocated", state.ever_allocated);
  visit("ever_reclaimed", state.ever_reclaimed);
  visit("spent", state.spent);
  visit("request", state.request);
  visit("live", state.live);
  visit("allowed_growth", state.allowed_growth);
  visit("needed_growth", state.needed_growth);
  visit("promoted_untraced", state.promoted_untraced);
  visit("promoted_dead", state.promoted_dead);
  visit("padding", state.padding);
  visit("external_growth", state.external_growth);
  visit("largest_promotion", state.largest_promotion);
}

}  // namespace midden::models
