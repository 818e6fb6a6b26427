// Sweeps the old generation on the mutators' threads, after a major has left that for later.

#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "collect/scavenger.h"
#include "heap/old_sweep.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocation lock, but releases it while counting marks or waiting. So the state that
// the lock guards must be consistent at every call.
class LazySweeper {
 public:
  LazySweeper(OldSweep& sweep, const BlockPool& pool, Scavenger& scavenger,
              platform::Mutex& allocation_lock, SharedProbes& probes)
      : sweep_(sweep),
        pool_(pool),
        scavenger_(scavenger),
        lock_(allocation_lock),
        probes_(probes) {}

  bool is_finished() const { return sweep_.is_finished(); }
  bool has_non_moving_blocks() const { return sweep_.non_moving_blocks_left() != 0; }
  std::size_t take_reclaimed_bytes() { return std::exchange(reclaimed_bytes_, 0); }

  // Sweeps one range. Returns false if other threads have claimed all the remaining ranges.
  bool sweep_a_range();
  // Sweeps one more range, or waits for a thread that is doing so. Requires an unfinished sweep.
  void advance();
  // Finishes the sweep. Unlike the other functions, this takes the allocation lock itself.
  void finish_in_pause();

  // Waits until no thread is counting a range. Call this before a fork, because the child would
  // otherwise wait forever for that count.
  void await_counts() {
    range_counted_.wait(lock_, [this] { return ranges_counted_ == ranges_claimed_; });
  }
  void forget_waiters() { range_counted_.forget_waiters(); }

 private:
  OldSweep& sweep_;
  const BlockPool& pool_;
  Scavenger& scavenger_;
  platform::Mutex& lock_;
  SharedProbes& probes_;
  platform::ConditionVariable range_counted_;
  std::uint64_t ranges_claimed_ = 0;
  std::uint64_t ranges_counted_ = 0;
  std::size_t reclaimed_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
