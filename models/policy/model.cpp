#include "models/policy/model.h"

#include "models/policy/staging.h"
#include "models/policy/steps.h"

namespace midden::models {
namespace {

// The proof allows for a minor that promotes empty blocks, but a trace is clearer without one.
System without_empty_promotions(System system) {
  for (Transition& step : system.transitions) {
    if (!step.name.ends_with("minor")) continue;
    const z3::expr charged = step.argument("old_growth") + step.argument("early_growth");
    step.guard = step.guard && (charged == 0 || step.argument("promoted") > 0);
  }
  return system;
}

BrokenVariant misused(std::string name, std::string mistake, Misuse misuse) {
  return {std::move(name), std::move(mistake),
          [misuse] { return without_empty_promotions(policy_system(misuse)); }};
}

std::vector<Claim> budget_claims() {
  return {
      {.name = "untraced_within_budget",
       .statement = "Between majors, the blocks promoted untraced never exceed their budget, not "
                    "even by one cycle, the first included.",
       .assumptions = {},
       .lemmas = {"untraced_is_counted"},
       .excluded = {},
       .broken_variants = {misused("budget_checked_without_the_cycle",
                                   "the budget is checked before this cycle's bytes are added",
                                   Misuse::budget_checked_without_the_cycle),
                           misused("first_cycle_unchecked", "the first cycle skips the check",
                                   Misuse::first_cycle_unchecked)}},
      {.name = "dead_within_budget",
       .statement = "Between majors, the known garbage promoted in place never exceeds its budget.",
       .assumptions = {"promotion is not PromotionMode::traced, which has no budget"},
       .lemmas = {"dead_is_counted"},
       .excluded = {},
       .broken_variants = {misused("dead_bytes_uncharged", "the budget is checked, and not charged",
                                   Misuse::dead_bytes_uncharged)}},
  };
}

std::vector<Claim> pacing_claims() {
  return {
      {.name = "old_generation_bounded",
       .statement =
           "The old generation, with promoted blocks counted in full, is at most what the last "
           "major found live, plus the allowed growth, twice the largest promotion "
           "since, a nursery and a request.",
       .assumptions = {"the allowed growth is max(block, min_old_growth, old_growth_percent of the "
                       "live and external bytes)",
                       "the pacer starts every minor"},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "nursery_is_bounded",
                  "growth_is_paced"},
       .excluded = {"unpaced_copying_minor", "unpaced_traced_minor", "unpaced_untraced_minor"},
       .broken_variants = {misused("minor_when_major_is_due", "the pacer never asks for a major",
                                   Misuse::minor_when_major_is_due)}},
      {.name = "major_does_not_rearm",
       .statement = "After a major, the next is not due until old and external bytes have grown by "
                    "the needed growth, however much is live.",
       .assumptions = {"the needed growth is the allowed growth or half the room, whichever is "
                       "less, and at least a block",
                       "a block that turns old counts in full"},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "budget_covers_need"},
       .excluded = {},
       .broken_variants = {misused("growth_kept_over_major", "a major does not reset the growth",
                                   Misuse::growth_kept_over_major)}},
      {.name = "bytes_conserved",
       .statement =
           "Each byte ever allocated is young, reclaimed, live at the last major, or in "
           "the pacer's growth, once; and the pacer counts all spent since the last cycle.",
       .assumptions = {"a cycle's input is what survived it plus what it reclaimed"},
       .lemmas = {"growth_is_counted", "heap_adds_up"},
       .excluded = {},
       .broken_variants = {misused("early_growth_dropped",
                                   "what is promoted in place is never counted",
                                   Misuse::early_growth_dropped)}},
      {.name = "arithmetic_exact",
       .statement = "No expression of the policy overflows 64 bits, goes below zero or divides by "
                    "zero, so the other claims hold of the machine's numbers.",
       .assumptions = {},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "nursery_is_bounded",
                  "accounts_are_small"},
       .excluded = {},
       .broken_variants = {misused("percent_unvalidated", "old_growth_percent may take 32 bits",
                                   Misuse::percent_unvalidated),
                           misused("survival_by_division",
                                   "survival is found by dividing by the young bytes",
                                   Misuse::survival_by_division)}},
  };
}

}  // namespace

Model policy_model() {
  std::vector<Claim> claims = budget_claims();
  for (Claim& claim : pacing_claims()) claims.push_back(std::move(claim));
  const System system = policy_system(Misuse::none);
  return {.name = "policy",
          .assumptions = {"the configuration is one that a heap accepts",
                          "every size is below 2^48; survival is anything, in every cycle",
                          "the collector calls the templates as models/policy/steps.cpp does"},
          .proved = system,
          .searched = system,
          .staging = stageable(system),
          .max_trace_steps = 8,
          .claims = std::move(claims)};
}

}  // namespace midden::models
