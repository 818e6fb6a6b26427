// Mutator assists: the work that a paced cycle leaves to allocating threads. They first sweep the
// old generation, and then return spare memory to the OS.
//
// Each slow-path allocation does a share, at a rate that finishes both jobs within half of the
// nursery budget. The next cycle finishes whatever is left, so the work never piles up.

#pragma once

#include <algorithm>
#include <cstddef>

#include "collect/lazy_sweeper.h"
#include "collect/scavenger.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocation lock or a pause.
class Assists {
 public:
  Assists(const Config& config, BlockPool& pool, OldSweep& sweep, const Pacer& pacer,
          platform::Mutex& allocation_lock, SharedProbes& probes)
      : scavenger(config, pool, pacer, allocation_lock, probes),
        sweeper(sweep, pool, scavenger, allocation_lock, probes),
        range_blocks_(config.range_blocks),
        pool_(pool),
        pacer_(pacer),
        lock_(allocation_lock),
        probes_(probes) {}

  // Sets the rate of work. Call this at the end of a pause.
  void begin() {
    // Each of the two jobs must finish within 1/nursery_fraction of the nursery budget.
    constexpr std::size_t nursery_fraction = 4;
    const std::size_t nursery_blocks = pool_.table().blocks_for(pacer_.unspent_nursery_bytes());
    blocks_per_block_ = pool_.frontier() * nursery_fraction / nursery_blocks + 1;
    scavenger.begin(!sweeper.is_finished());
  }

  bool have_work() const { return !sweeper.is_finished() || scavenger.has_memory_to_return(); }

  void pay_for(std::size_t allocated_bytes) {
    const std::size_t owed_blocks =
        std::max(range_blocks_, pool_.table().blocks_for(allocated_bytes) * blocks_per_block_);
    const bool sweeps = !sweeper.is_finished();
    for (std::size_t paid = 0; paid < owed_blocks; paid += range_blocks_) {
      if (!(sweeps ? sweeper.sweep_a_range() : return_a_range())) return;
      probes_.hit(sweeps ? Probe::swept_lazily : Probe::memory_returned_lazily);
    }
  }

  // Adds the time that `work` takes to Done::cpu_time.
  void timed(auto work) {
    const platform::Nanoseconds before = platform::cpu_time();
    work();
    cpu_time_ += platform::cpu_time() - before;
  }

  struct Done {
    std::size_t reclaimed_bytes;
    std::size_t returned_bytes;
    platform::Nanoseconds cpu_time;
  };
  // Returns what was done since the last call. Requires a pause.
  Done take_done() {
    return {sweeper.take_reclaimed_bytes(), scavenger.take_returned_bytes(),
            std::exchange(cpu_time_, {})};
  }

  Scavenger scavenger;
  LazySweeper sweeper;

 private:
  bool return_a_range() {
    MIDDEN_ASSERT(sweeper.is_finished(), "what is spare is known only after the sweep");
    const bool returned = scavenger.return_memory(range_blocks_);
    // The system call is slow, so release the lock briefly after each one to let other threads in.
    const platform::Unlock unlocked(lock_);
    return returned;
  }

  const std::size_t range_blocks_;
  BlockPool& pool_;
  const Pacer& pacer_;
  platform::Mutex& lock_;
  SharedProbes& probes_;
  std::size_t blocks_per_block_ = 0;  // blocks of work owed for each block allocated
  platform::Nanoseconds cpu_time_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
