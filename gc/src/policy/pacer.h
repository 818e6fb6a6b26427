// Applies policy/pacing.h to a heap: it is told what is allocated and what each cycle did, and says
// when the next cycle is due.

#pragma once

#include <cstddef>
#include <optional>

#include "midden/config.h"
#include "midden/internal/seam.h"
#include "midden/stats.h"
#include "policy/pacing.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Zeal has some minors promote in place: as the policy would choose to, or in one given way.
enum class Rehearsal : std::uint8_t { none, measured, traced, untraced };

struct CycleRequest {
  Collection kind;
  Cause cause;
  std::uint64_t zeal_point = 0;
  Rehearsal rehearsal = Rehearsal::none;
};

// Such a cycle may do less than all that it could. One that is asked for, or that must make room,
// is expected to free and move all that it can.
inline bool is_paced(Cause cause) {
  return cause == Cause::nursery_full || cause == Cause::old_growth ||
         cause == Cause::external_bytes;
}

// What the pacer needs to know of a finished cycle. policy::Aftermath explains the sizes.
struct CycleYield {
  Collection kind;
  std::size_t small_survivor_bytes;
  std::size_t old_growth_bytes;
  std::size_t early_growth_bytes;
  std::size_t old_bytes;
  std::size_t room_bytes;
  std::size_t allocating_mutators;
};

// Requires the allocator's lock, or a pause, unless a function says otherwise.
class Pacer {
 public:
  Pacer(const Config& config, std::size_t capacity_bytes);

  std::optional<CycleRequest> due_cycle() const;
  // Whether the next cycle that comes due will be one.
  bool major_is_due() const { return policy::major_is_due(pace_, external_bytes()); }

  void charge_young(std::size_t bytes) { pace_ = policy::after_young_allocation(pace_, bytes); }
  void charge_old(std::size_t bytes) { pace_ = policy::after_old_allocation(pace_, bytes); }
  void charge_external(std::size_t bytes);
  // Any thread, with no lock: destructors call it inside a pause.
  void refund_external(std::size_t bytes);

  // Whether the room is too little for the budgets that a major would otherwise lead to.
  bool is_cramped(std::size_t old_bytes, std::size_t room_bytes) const;
  void after_cycle(const CycleYield& yield);

  std::size_t nursery_budget_bytes() const { return pace_.nursery_budget; }
  const policy::Pace<std::size_t>& pace() const { return pace_; }
  std::size_t external_bytes() const { return external_bytes_.glance(); }

 private:
  policy::PacingRules<std::size_t> rules_;
  policy::Pace<std::size_t> pace_;
  platform::Atomic<std::size_t> external_bytes_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
