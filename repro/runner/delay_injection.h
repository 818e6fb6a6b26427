// Makes real threads nap at random switch points, much as change points preempt fibers.
//
// Waking a thread takes longer than most of a scenario's collections. Without naps, the thread that
// leads a pause would finish each job before any helper arrived, and TSan would see no concurrency.

#pragma once

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "midden/testing.h"
#include "repro/runner/cancellation_hold.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

class DelayInjection {
 public:
  // Applies the schedule to the threads that start from now on, and resets the count of naps.
  static void start(const Schedule& schedule) {
    next_seed.store(schedule.seed, relaxed);
    period.store(schedule.change_period * change_points_per_nap, relaxed);
    total_naps.store(0, relaxed);
#ifdef MIDDEN_TSAN  // the release flavour has no switch points
    testing::install_delay(maybe_nap);
#endif
  }
  static std::uint64_t naps_taken() { return total_naps.load(relaxed); }

 private:
  // A nap costs thousands of times as much as a switch of fibers, so naps are rarer, and bounded.
  static constexpr std::uint64_t change_points_per_nap = 4;
  static constexpr std::uint32_t max_naps_per_thread = 200;
  // Any stronger order would synchronise the threads, and so hide races from TSan.
  static constexpr auto relaxed = std::memory_order_relaxed;

  static void maybe_nap() {
    thread_local std::minstd_rand random(next_seed.fetch_add(1, relaxed));
    thread_local std::uint32_t naps = 0;
    const std::uint64_t odds = period.load(relaxed);
    if (odds == 0 || naps == max_naps_per_thread || random() % odds != 0) return;
    ++naps;
    total_naps.fetch_add(1, relaxed);
    const CancellationHold hold;
    std::this_thread::sleep_for(std::chrono::microseconds(50));  // about as long as a wake-up
  }

  static inline std::atomic<std::uint64_t> next_seed = 0;
  static inline std::atomic<std::uint64_t> period = 0;
  static inline std::atomic<std::uint64_t> total_naps = 0;
};

}  // namespace midden::repro
