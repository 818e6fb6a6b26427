// Turns a failing scenario into a small one with the same signature, which can be kept as a
// regression case.
//
//   const Run run = launcher.launch(scenario);
//   if (run.outcome.finding) keep(minimize(launcher, scenario, run).scenario);

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "repro/launch/launcher.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

struct MinimizeProgress {
  std::uint64_t runs = 0;
  std::size_t steps = 0;  // of the smallest failing scenario so far
};

// What a smaller scenario must share with the original.
enum class Likeness : std::uint8_t { signature, any_failure };

struct MinimizeOptions {
  Flavour flavour = Flavour::checked;
  std::chrono::milliseconds time_limit = default_time_limit;  // the most that one run may take
  // Once this has passed, the smallest scenario so far is the result.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  // Called after each run.
  std::function<void(const MinimizeProgress&)> on_progress = [](auto /*progress*/) {};
  Likeness likeness = Likeness::signature;

  LaunchOptions launch() const { return {.flavour = flavour, .time_limit = time_limit}; }
};

struct Minimized {
  Scenario scenario;  // its `require` lines replace the original's
  Run run;            // the run in which it failed
  std::uint64_t runs = 0;
};

// `failure` must be a run of `scenario`, in the options' flavour, that has a finding.
Minimized minimize(Launcher& launcher, const Scenario& scenario, const Run& failure,
                   const MinimizeOptions& options = {});

}  // namespace midden::repro
