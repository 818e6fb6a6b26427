#include "repro/child/heartbeat.h"

#include <atomic>
#include <chrono>

#include "support/raw_output.h"

namespace midden::repro {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds heartbeat_period{100};

std::atomic<Clock::time_point> next_beat = Clock::time_point::max();

void beat() {
  next_beat.store(Clock::now() + heartbeat_period, std::memory_order_relaxed);
  write_raw(STDOUT_FILENO, heartbeat_line);
}

}  // namespace

void start_heartbeat() { beat(); }

void note_progress() {
  if (Clock::now() >= next_beat.load(std::memory_order_relaxed)) beat();
}

}  // namespace midden::repro
