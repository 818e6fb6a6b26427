// Applies the rules in policy/promotion.h to one heap. Tracks the budgets and the survival rate.

#pragma once

#include <cstddef>
#include <cstdint>

#include "midden/config.h"
#include "policy/promotion.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The survival rate of small young objects, in the last cycle that had enough of them to measure.
enum class Survival : std::uint8_t { unknown, low, high };

// Requires a pause.
class PromotionLedger {
 public:
  explicit PromotionLedger(const Config& config)
      : rules_{config.in_place_percent, config.untraced_budget_bytes, config.dead_budget_bytes} {}

  Survival survival() const { return survival_; }
  bool is_dense(std::size_t live_bytes, std::size_t allocated_bytes) const {
    return policy::is_dense(rules_, live_bytes, allocated_bytes);
  }
  void note_survival(std::size_t live_bytes, std::size_t allocated_bytes) {
    survival_ = is_dense(live_bytes, allocated_bytes) ? Survival::high : Survival::low;
    last_dead_bytes_ = allocated_bytes - live_bytes;
  }

  bool affords_untraced(std::size_t bytes) const {
    return policy::affords_untraced(rules_, debt_, bytes);
  }
  bool affords_dead(std::size_t bytes) const { return policy::affords_dead(rules_, debt_, bytes); }
  bool affords_dead_as_last_time() const { return affords_dead(last_dead_bytes_); }
  void charge_untraced(std::size_t bytes) { debt_ = policy::after_untraced(debt_, bytes); }
  void charge_dead(std::size_t bytes) { debt_ = policy::after_traced(debt_, bytes); }
  void restore_budgets() { debt_ = {}; }

  std::size_t untraced_bytes() const { return debt_.untraced; }

 private:
  policy::PromotionRules<std::size_t> rules_;
  policy::PromotionDebt<std::size_t> debt_{};
  Survival survival_ = Survival::unknown;
  std::size_t last_dead_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
