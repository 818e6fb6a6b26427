// What a paced cycle leaves for the mutators to do after its pause: first the old generation's
// sweep, and then the return of spare memory to the OS.
//
// Allocation pays for them as it goes, at a rate that finishes both within half of the nursery. The
// next cycle finishes whatever is left, so chores never pile up.
//
// Near the nursery's end they also fault in the blocks that the next cycle will copy into. In a
// growing heap, those faults could take as long as the copying.

#pragma once

#include <cstddef>
#include <optional>

#include "heap/old_sweep.h"
#include "platform/sync.h"
#include "policy/pacer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocator's lock, which it releases while it counts marks, faults pages in or waits.
// So nothing that the lock guards may be half done at a call. Inside a pause, only advance_sweep
// needs the lock.
class Chores {
 public:
  Chores(const Config& config, Spaces& spaces, OldSweep& sweep, const Pacer& pacer,
         platform::Mutex& allocator_mutex, SharedProbes& probes)
      : range_blocks_(config.range_blocks),
        spaces_(spaces),
        sweep_(sweep),
        pacer_(pacer),
        mutex_(allocator_mutex),
        probes_(probes) {}

  // At the end of a pause.
  void leave();
  void expect_copy(std::size_t bytes) {
    expected_copy_bytes_ = bytes;
    works_between_pauses_ = true;
  }

  bool are_left() const { return !sweep_.is_finished() || has_memory_to_return_; }
  bool is_sweep_left() const { return !sweep_.is_finished(); }
  bool are_non_moving_blocks_unswept() const { return sweep_.non_moving_blocks_left() != 0; }

  void pay_for(std::size_t allocated_bytes);
  // Sweeps one more range, or waits for a thread that is doing so. Requires is_sweep_left().
  void advance_sweep();
  void return_memory(std::size_t range_blocks = SIZE_MAX);
  // Requires !are_left(), so that no lazy return is under way.
  void prefault_to_space();
  // A large object takes fresh blocks if the spare ones lie scattered. Over the ceiling, as many of
  // those then go back.
  void make_up_for(std::size_t newly_backed_bytes);

  // Waits until no thread is counting marks, as the child of a fork would wait for that count.
  void await_counts() {
    range_counted_.wait(mutex_, [this] { return ranges_counted_ == ranges_claimed_; });
  }
  void forget_waiters() { range_counted_.forget_waiters(); }

  struct Done {
    std::size_t reclaimed_bytes = 0;
    std::size_t returned_bytes = 0;
    platform::Nanoseconds cpu_time{};
  };
  // Since the last call. Inside a pause.
  Done take_done() { return std::exchange(done_, {}); }
  // Adds what `work` takes to Done::cpu_time.
  template <class Work>
  void timed(Work work) {
    const platform::Nanoseconds before = platform::cpu_time();
    work();
    done_.cpu_time += platform::cpu_time() - before;
  }

 private:
  bool sweep_a_range();
  bool return_a_range();
  std::size_t backing_target_bytes() const;

  const std::size_t range_blocks_;
  Spaces& spaces_;
  OldSweep& sweep_;
  const Pacer& pacer_;
  platform::Mutex& mutex_;
  SharedProbes& probes_;
  platform::ConditionVariable range_counted_;
  std::uint64_t ranges_claimed_ = 0;
  std::uint64_t ranges_counted_ = 0;

  std::size_t blocks_per_block_ = 0;  // of chores, for each that is allocated
  std::size_t kept_bytes_ = 0;        // of the blocks that the cycle left in use, less those freed
  bool has_memory_to_return_ = false;
  std::size_t expected_copy_bytes_ = 0;
  bool works_between_pauses_ = false;
  std::size_t prefaulting_threads_ = 0;
  Done done_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
