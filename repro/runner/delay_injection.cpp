#include "repro/runner/delay_injection.h"

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "midden/testing.h"
#include "repro/runner/cancellation_hold.h"

namespace midden::repro {
namespace {

// About what a wake takes.
constexpr std::chrono::microseconds nap{50};
// A nap costs thousands of times what a fiber's switch does, so they are rarer, and bounded.
constexpr std::uint32_t change_points_per_nap = 4;
constexpr std::uint32_t max_naps_per_thread = 200;

// Relaxed, so that they order nothing.
std::atomic<std::uint64_t> next_seed = 0;
std::atomic<std::uint64_t> nap_period = 0;
std::atomic<std::uint64_t> naps_of_all_threads = 0;

void maybe_nap() {
  thread_local std::minstd_rand random(next_seed.fetch_add(1, std::memory_order_relaxed));
  thread_local std::uint32_t naps = 0;
  const std::uint64_t period = nap_period.load(std::memory_order_relaxed);
  if (period == 0 || naps == max_naps_per_thread || random() % period != 0) return;
  ++naps;
  naps_of_all_threads.fetch_add(1, std::memory_order_relaxed);
  const CancellationHold hold;
  std::this_thread::sleep_for(nap);
}

}  // namespace

void inject_delays_by(const Schedule& schedule) {
  next_seed.store(schedule.seed, std::memory_order_relaxed);
  nap_period.store(std::uint64_t{schedule.change_period} * change_points_per_nap,
                   std::memory_order_relaxed);
  naps_of_all_threads.store(0, std::memory_order_relaxed);
  testing::install_delay(maybe_nap);
}

std::uint64_t naps_taken() { return naps_of_all_threads.load(std::memory_order_relaxed); }

}  // namespace midden::repro
