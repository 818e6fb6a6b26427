// What the policy model knows of a heap. All sizes are in bytes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <type_traits>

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
  Number request{};     // of that, since the pacer last said to go ahead
  Number owes_major{};  // 1 between a minor and the major that was due as it began
  // As the last major left it.
  Number live{};
  Number revived{};
  Number major_external{};
  Number allowed_growth{};
  Number needed_growth{};
  // Since the last major.
  Number turnover{};  // spent, up to the last cycle
  Number promoted_untraced{};
  Number promoted_dead{};
  Number padding{};  // what blocks that turned old have beyond their objects
  Number external_growth{};
  Number largest_promotion{};  // by one minor, with padding

  Number growth() const { return old - live - revived + padding; }

  z3::expr major_is_due(const policy::PacingRules<Number>& rules) const {
    return policy::growth_is_spent(pace, external).value ||
           policy::old_data_is_stale(rules, pace).value;
  }
};

// The policy's structs hold numbers and nothing else. They are visited by position, so that a new
// account needs no change here.
template <class Accounts, class Visit>
void for_each_field(const std::string& name, Accounts& accounts, Visit& visit) {
  static_assert(std::is_aggregate_v<Accounts> && sizeof(Accounts) % sizeof(Number) == 0);
  auto* const bytes = reinterpret_cast<std::byte*>(&accounts);
  for (std::size_t i = 0; i < sizeof(Accounts) / sizeof(Number); ++i) {
    visit(name + "." + std::to_string(i),
          *std::launder(reinterpret_cast<Number*>(bytes + i * sizeof(Number))));
  }
}

// Calls `visit(name, number)`.
template <class Visit>
void for_each_account(PolicyState& state, Visit visit) {
  for_each_field("pace", state.pace, visit);
  for_each_field("debt", state.debt, visit);
}

template <class Visit>
void for_each_number(PolicyState& state, Visit visit) {
  for_each_account(state, visit);
  visit("young", state.young);
  visit("old", state.old);
  visit("external", state.external);
  visit("ever_allocated", state.ever_allocated);
  visit("ever_reclaimed", state.ever_reclaimed);
  visit("spent", state.spent);
  visit("request", state.request);
  visit("owes_major", state.owes_major);
  visit("live", state.live);
  visit("revived", state.revived);
  visit("allowed_growth", state.allowed_growth);
  visit("needed_growth", state.needed_growth);
  visit("turnover", state.turnover);
  visit("promoted_untraced", state.promoted_untraced);
  visit("promoted_dead", state.promoted_dead);
  visit("padding", state.padding);
  visit("external_growth", state.external_growth);
  visit("major_external", state.major_external);
  visit("largest_promotion", state.largest_promotion);
}

// Any state at all.
inline PolicyState unknown_state() {
  PolicyState state;
  state.exact = z3_context().bool_const("exact");
  for_each_number(state,
                  [](const std::string& name, Number& number) { number = Number::unknown(name); });
  return state;
}

}  // namespace midden::models
