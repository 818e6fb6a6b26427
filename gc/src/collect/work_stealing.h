// Work stealing and termination detection for a parallel trace.
//
// Each worker's mark stack is private, so pushing and popping need no atomics. Each worker also has
// one steal queue, which it fills from its stack whenever it finds the queue empty. A worker that
// runs out of work takes the whole of any full queue, trying its own first.
//
// A counter holds one *share* for each busy worker and one for each full steal queue. Only a worker
// with a share can create work, so the trace is over when the counter reaches zero.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "collect/mark_stack.h"
#include "collect/worker_pool.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct alignas(64) StealQueue {
  enum class State : std::uint8_t { empty, full, being_taken };

  platform::Atomic<State> state;
  std::size_t size;
  std::array<ScanTask, 128> tasks;
};

// Coordinates the workers of one job. The leader starts with a share.
class WorkStealer {
 public:
  // Requires empty steal queues, and leaves them so.
  explicit WorkStealer(std::span<StealQueue> steal_queues) : queues_(steal_queues) {
    shares_.set_exclusive(1);
  }

  // A helper calls this when it joins. If the trace is already over, its first refill() says so.
  void take_share() { shares_.fetch_add(1, std::memory_order_relaxed); }

  // The next three functions require that the caller holds a share.
  bool wants_work_from(WorkerId worker) const {
    return queues_[index_of(worker)].state.load(std::memory_order_acquire) ==
           StealQueue::State::empty;
  }
  void share_from(WorkerId worker, MarkStack& stack);
  // Refills an empty stack, waiting for work if necessary. Returns false once the trace is over.
  bool refill(WorkerId worker, MarkStack& stack, ProbeCounts& probes);

 private:
  bool steal(WorkerId worker, MarkStack& stack, ProbeCounts& probes);
  bool await_work(WorkerId worker, MarkStack& stack, ProbeCounts& probes);
  void sleep_until_work();
  void wake_sleepers();

  std::span<StealQueue> queues_;
  platform::Atomic<std::size_t> shares_;
  platform::Atomic<bool> over_;
  platform::Atomic<std::size_t> sleepers_;
  platform::Mutex mutex_;
  platform::ConditionVariable news_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
