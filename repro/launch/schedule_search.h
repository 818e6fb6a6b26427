// Runs one scenario under many schedules, until one of them fails.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "repro/launch/launcher.h"

namespace midden::repro {

struct SearchOptions {
  std::uint64_t schedules = 0;
  std::uint64_t seed = 0;
  LaunchOptions launch{};
  // No batch of runs starts after this.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  std::function<void(std::uint64_t clean)> on_progress = [](std::uint64_t /*clean*/) {};
};

struct FailedSchedule {
  Scenario scenario;  // with the schedule that failed
  Run run;
};

struct SearchResult {
  // These three are totals over the runs that found nothing.
  std::uint64_t clean = 0;
  Exercise exercise{};
  ProbeCounts probes{};

  std::optional<FailedSchedule> failure{};
};

SearchResult search_schedules(Launcher& launcher, const Scenario& scenario,
                              const SearchOptions& options);

}  // namespace midden::repro
