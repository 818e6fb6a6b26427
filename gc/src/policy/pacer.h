// Applies policy/pacing.h to a heap: it is told what is allocated and what each cycle did, and says
// when the next cycle is due.

#pragma once

#include <cstddef>
#include <optional>

#include "midden/config.h"
#include "midden/internal/pacer_inputs.h"
#include "midden/internal/seam.h"
#include "policy/cycle_request.h"
#include "policy/pacing.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocator's lock, or a pause, unless a function says otherwise.
class Pacer {
 public:
  Pacer(const Config& config, std::size_t capacity_bytes, const EntryCount& entries);

  std::optional<CycleRequest> due_cycle();
  // It waits until the nursery is spent, or until a minor runs for some other reason.
  std::optional<CycleRequest> due_major() const;

  void charge_young(std::size_t bytes);
  void charge_old(std::size_t bytes);
  void charge_external(std::size_t bytes);
  // Any thread, with no lock: destructors call it inside a pause.
  void refund_external(std::size_t bytes);

  // Whether the room is too little for the budgets that a major would otherwise lead to.
  bool is_cramped(std::size_t old_bytes, std::size_t room_bytes) const;
  // Whether so many blocks are more than the promise of footprint allows for what a major found.
  bool is_bloated(std::size_t live_bytes, std::size_t used_bytes) const;
  // Whether a minor that finds so many blocks in use must trace its survivors, whatever a sample
  // says.
  bool must_measure_live(std::size_t used_bytes) const {
    return policy::must_measure_live(rules_, pace_, used_bytes);
  }
  void after_cycle(const CycleYield& yield);

  std::size_t nursery_budget_bytes() const { return pace_.nursery_budget; }
  std::size_t unspent_nursery_bytes() const { return policy::unspent_nursery(pace_); }
  std::size_t block_ceiling_bytes() const { return pace_.block_ceiling; }
  // The answer stays the same until the next cycle.
  std::size_t spare_bytes(std::size_t used_bytes) const {
    return policy::spare_backing(pace_, used_bytes);
  }

  // Those that the program has declared, and those together with the tables of IDs and finalizers.
  std::size_t external_bytes() const { return external_bytes_.glance(); }
  std::size_t off_heap_bytes() const;
  std::size_t ever_allocated_bytes() const;
  const Charges& charges() const { return charges_; }
  const CycleYield& last_yield() const { return last_yield_; }

 private:
  void charge_new_entries();

  policy::PacingRules<std::size_t> rules_;
  policy::Pace<std::size_t> pace_;
  platform::Atomic<std::size_t> external_bytes_;
  const EntryCount& entries_;
  Charges charges_;
  CycleYield last_yield_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
