// Finds memory for mutators, without ever collecting. mutator/allocation.cpp decides what to do
// when there is none.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "collect/assists.h"
#include "heap/spaces.h"
#include "platform/sync.h"
#include "policy/idle_policy.h"
#include "policy/pacer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct AllocationRequest {
  const Type& type;
  std::size_t length;
  std::size_t bytes;
};

// Each function takes the allocation lock itself, unless it says otherwise.
class Allocator {
 public:
  Allocator(const Config& config, Spaces& spaces, Assists& assists, Pacer& pacer,
            platform::Mutex& allocation_lock, SharedProbes& probes)
      : config_(config),
        spaces_(spaces),
        pacer_(pacer),
        probes_(probes),
        mutex_(allocation_lock),
        assists_(assists),
        idle_policy_(config) {}

  std::optional<CycleRequest> due_cycle();
  std::optional<Allocation> allocate(MutatorState& mutator, const AllocationRequest& request);
  void charge_external(std::size_t bytes);
  // An allocation failed where it could not collect. The cycle that it needed is due from now on.
  void note_failure_in_scope() { failed_in_scope_ = true; }

  // Takes over what a mutator keeps to itself: its buffer, its barrier's batch and its probe
  // counts.
  void publish(MutatorState& mutator);

  // For Mutator::idle, with a fingerprint of the roots.
  std::pair<std::optional<Collection>, IdleMoment> plan_idle_cycle(std::uint64_t roots);
  void after_idle_cycle(Collection kind, const IdleMoment& before, std::uint64_t roots);

  HeapStats stats();

  // Inside a pause.
  void note_full_major() { failed_in_scope_ = false; }

  // Waits for the threads that sweep with the lock released.
  void lock_for_fork();
  void unlock_after_fork() { mutex_.unlock(); }

 private:
  IdleMoment idle_moment(std::uint64_t roots) const;
  bool needs_unswept_holes(const AllocationRequest& request) const;
  std::optional<Allocation> allocate_swept(MutatorState& mutator, const AllocationRequest& request);
  std::optional<Allocation> allocate_small(MutatorState& mutator, std::size_t bytes);
  std::optional<Allocation> allocate_non_moving(std::size_t bytes);
  std::optional<Allocation> allocate_large(const AllocationRequest& request);
  void retire_tlab(MutatorState& mutator);

  const Config& config_;
  Spaces& spaces_;
  Pacer& pacer_;
  SharedProbes& probes_;
  platform::Mutex& mutex_;
  Assists& assists_;
  IdlePolicy idle_policy_;
  std::atomic<bool> failed_in_scope_ = false;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
