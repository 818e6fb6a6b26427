// All the memory that tracing needs, apart from the marks. It is reserved when the heap is created,
// and its pages cost nothing until they are used.

#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "collect/mark_stack.h"
#include "collect/weak_cells.h"
#include "collect/work_stealing.h"
#include "collect/worker_pool.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// What a worker keeps from one job of a trace to the next.
struct alignas(64) WorkerState {
  MarkStack stack;
  WeakCells weak_cells;
};

class TraceScratch {
 public:
  TraceScratch(const Config& config, const BlockTable& table, WorkerLock& lock,
               std::size_t max_workers)
      : tasks_(config.mark_stack_entries * max_workers), overflow_(table, lock) {
    if (max_workers > 1) for_helpers_.emplace(table, lock, max_workers);
    const std::span<ScanTask> room(tasks_.data(), tasks_.size());
    for (std::size_t worker = 0; worker != max_workers; ++worker) {
      const std::size_t entries = config.mark_stack_entries;
      state_of(static_cast<WorkerId>(worker)) = {
          {room.subspan(worker * entries, entries), overflow_}, {}};
    }
  }

  WorkerState& state_of(WorkerId worker) {
    return worker == WorkerId::leader ? leaders_state_ : for_helpers().states[index_of(worker) - 1];
  }

  // The next four functions require a heap that may have helpers.
  std::span<WorkerState> helpers_states() {
    return {for_helpers().states.data(), for_helpers().states.size()};
  }
  std::span<StealQueue> steal_queues() {
    return {for_helpers().steal_queues.data(), for_helpers().steal_queues.size()};
  }
  // Returns the objects whose trace callbacks the leader must run once the helpers have finished.
  SpillSet& deferred_callbacks() { return for_helpers().deferred_callbacks; }
  void defer_callback(Ref object) {
    const WorkerLock::Guard guard(deferred_callbacks().lock());
    deferred_callbacks().add(object);
  }

  // Adds the peak usage since the last call to `log`. Requires that nothing is left to scan.
  void report_usage(CycleLog& log) {
    const SpillSet::Usage overflow = overflow_.take_usage();
    std::size_t bytes = overflow.scratch_bytes + leaders_state_.stack.take_scratch_bytes();
    if (for_helpers_) {
      bytes += deferred_callbacks().take_usage().scratch_bytes;
      for (WorkerState& state : helpers_states()) bytes += state.stack.take_scratch_bytes();
      for (StealQueue& queue : steal_queues())
        bytes += std::exchange(queue.size, 0) != 0 ? sizeof queue : 0;
    }
    log.stats.scratch_bytes = std::max(log.stats.scratch_bytes, bytes);
    log.probes[Probe::mark_stack_overflow] += overflow.additions;
  }

 private:
  struct ForHelpers {
    ForHelpers(const BlockTable& table, WorkerLock& lock, std::size_t max_workers)
        : states(max_workers - 1), steal_queues(max_workers), deferred_callbacks(table, lock) {}

    platform::SideTable<WorkerState> states;
    platform::SideTable<StealQueue> steal_queues;
    SpillSet deferred_callbacks;
  };

  ForHelpers& for_helpers() {
    MIDDEN_CHECK(for_helpers_.has_value(), "only a heap that may have helpers shares its work");
    return *for_helpers_;
  }

  platform::SideTable<ScanTask> tasks_;
  SpillSet overflow_;
  WorkerState leaders_state_;
  std::optional<ForHelpers> for_helpers_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
