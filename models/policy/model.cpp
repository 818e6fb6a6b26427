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

// One configuration is enough to show a mistake, and far quicker to search.
System with_fixed_pacing(System system, std::uint64_t percent) {
  const Configuration config;
  const auto& [block, min_nursery, max_nursery, min_growth, growth_percent] = config.pacing;
  for (const Number& size : {block, min_nursery, max_nursery, min_growth, config.initial_nursery})
    system.premises = system.premises && equal(size, 4096);
  system.premises = system.premises && equal(growth_percent, percent);
  return system;
}

BrokenVariant misused(std::string name, std::string mistake, Misuse misuse) {
  const std::uint64_t percent = misuse == Misuse::percent_unvalidated ? UINT32_MAX : 0;
  return {std::move(name), std::move(mistake), [=] {
            return without_empty_promotions(with_fixed_pacing(policy_system(misuse), percent));
          }};
}

std::vector<Theorem> budget_claims() {
  return {
      {.name = "untraced_within_budget",
       .statement = "Between majors, the blocks promoted untraced never exceed their budget, not "
                    "even by one cycle, the first included.",
       .assumptions = {},
       .lemmas = {"untraced_is_counted"},
       .broken_variants = {misused("budget_checked_without_the_cycle",
                                   "the budget is checked before this cycle's bytes are added",
                                   Misuse::budget_checked_without_the_cycle),
                           misused("first_cycle_unchecked", "the first cycle skips the check",
                                   Misuse::first_cycle_unchecked)}},
      {.name = "dead_within_budget",
       .statement = "Between majors, the known garbage promoted in place never exceeds its budget.",
       .assumptions = {"promotion is not PromotionMode::traced, which has no budget"},
       .lemmas = {"dead_is_counted"},
       .broken_variants = {misused("dead_bytes_uncharged", "the budget is checked, and not charged",
                                   Misuse::dead_bytes_uncharged)}},
  };
}

std::vector<Theorem> pacing_claims() {
  return {
      {.name = "old_generation_bounded",
       .statement = "Whoever starts the minors, the old generation, with promoted blocks counted "
                    "in full, is at most what the last major left, plus the allowed growth, three "
                    "times the largest promotion since, a nursery and a request.",
       .assumptions = {"the allowed growth is min_old_growth, plus old_growth_percent of the live "
                       "and external bytes, and at least a block"},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "nursery_is_bounded",
                  "growth_is_paced"},
       .broken_variants = {misused("minor_when_major_is_due", "the pacer never asks for a major",
                                   Misuse::minor_when_major_is_due),
                           misused("requested_minor_skips_major",
                                   "no major follows a minor that was asked for",
                                   Misuse::requested_minor_skips_major)}},
      {.name = "major_does_not_rearm",
       .statement = "After a major, the next is not due until old and external bytes have grown by "
                    "the needed growth, or four times what is live has been allocated.",
       .assumptions = {"the needed growth is an eighth of the greater of min_old_growth and "
                       "old_growth_percent of the live and external bytes, at most a sixteenth of "
                       "the room, and at least a block",
                       "a block that turns old counts in full"},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "live_is_known", "turnover_is_counted",
                  "budget_covers_need"},
       .broken_variants = {misused("growth_kept_over_major", "a major does not reset the growth",
                                   Misuse::growth_kept_over_major),
                           misused("turnover_kept_over_major",
                                   "a major does not reset the turnover",
                                   Misuse::turnover_kept_over_major)}},
      {.name = "bytes_conserved",
       .statement =
           "Each byte ever allocated is young, reclaimed, live at the last major, or in "
           "the pacer's growth, once; and the pacer counts all spent since the last cycle.",
       .assumptions = {"a cycle's input is what survived it plus what it reclaimed"},
       .lemmas = {"growth_is_counted", "heap_adds_up"},
       .broken_variants = {misused("early_growth_dropped",
                                   "what is promoted in place is never counted",
                                   Misuse::early_growth_dropped)}},
      {.name = "arithmetic_exact",
       .statement = "No expression of the policy overflows 64 bits, goes below zero or divides by "
                    "zero, so the other claims hold of the machine's numbers.",
       .assumptions = {},
       .lemmas = {"growth_is_counted", "sizes_are_in_range", "nursery_is_bounded", "live_is_known",
                  "accounts_are_small"},
       .broken_variants = {misused("percent_unvalidated", "old_growth_percent may take 32 bits",
                                   Misuse::percent_unvalidated),
                           misused("survival_by_division",
                                   "survival is found by dividing by the young bytes",
                                   Misuse::survival_by_division)}},
  };
}

}  // namespace

Model policy_model() {
  std::vector<Theorem> claims = budget_claims();
  for (Theorem& claim : pacing_claims()) claims.push_back(std::move(claim));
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
