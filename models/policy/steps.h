// Everything that can happen to a heap, as far as its policy can tell.
//
// Each step calls the collector's templates as Pacer, PromotionLedger and Promoter do. What
// survives a cycle, and which of the affordable ways a minor takes, are left open.

#pragma once

#include <cstdint>

#include "models/policy/state.h"

namespace midden::models {

// Wrong ways to call the templates, for the broken variants.
enum class Misuse : std::uint8_t {
  none,
  budget_checked_without_the_cycle,
  first_cycle_unchecked,
  dead_bytes_uncharged,
  minor_when_major_is_due,
  requested_minor_skips_major,
  growth_kept_over_major,
  turnover_kept_over_major,
  early_growth_dropped,
  percent_unvalidated,
  survival_by_division,
};

System policy_system(Misuse misuse);

}  // namespace midden::models
