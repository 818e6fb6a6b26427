// How the threads of a trace steal work from each other, and agree that none is left.
//
// A stack is private, so pushing and popping need no atomics. Each thread also has one steal queue,
// which it fills from its stack whenever it finds it empty; a thread that runs dry takes any full
// steal queue, its own first.
//
// One counter holds a *share* for each thread that is at work, and for each full steal queue. Only
// a thread with a share makes work, so once the counter reaches zero, the trace is over.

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

// For one job. The leader has a share from the start.
class WorkStealer {
 public:
  // Requires empty steal queues, and leaves them so.
  explicit WorkStealer(std::span<StealQueue> steal_queues) : queues_(steal_queues) {
    shares_.set_exclusive(1);
  }

  // For a helper. If the trace is over, it finds that out at its first restock.
  void take_share() { shares_.fetch_add(1, std::memory_order_relaxed); }

  // These require a share.
  bool wants_work_from(WorkerId worker) const {
    return queues_[index_of(worker)].state.load(std::memory_order_acquire) ==
           StealQueue::State::empty;
  }
  void share_from(WorkerId worker, MarkStack& stack);
  // Refills an empty stack, waiting for work if it must. False once the trace is over.
  bool refill(WorkerId worker, MarkStack& stack, ProbeCounts& probes);

 private:
  bool steal(WorkerId worker, MarkStack& stack, ProbeCounts& probes);
  bool await_work(WorkerId worker, MarkStack& stack, ProbeCounts& probes);
  void sleep_until_news();
  void wake_sleepers();

  std::span<StealQueue> queues_;
  platform::Atomic<std::size_t> shares_;
  platform::Atomic<bool> over_;
  platform::Atomic<std::size_t> sleepers_;
  platform::Mutex mutex_;
  platform::ConditionVariable news_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
