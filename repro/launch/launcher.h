// Runs scenarios in child processes, so that a crash, a sanitiser's report, a leak or a hang comes
// back as a Finding like any other.
//
//   Launcher launcher;
//   const Run run = launcher.launch(scenario, {.flavour = Flavour::tsan});
//   if (run.outcome.finding) group_by(run.outcome.finding->signature);

#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "repro/launch/process.h"
#include "repro/launch/symbolizer.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

// libexec/midden, beside the bin/ that holds the running tool.
std::filesystem::path default_libexec_dir();

// For Command::environment: the user's own options in this variable, and then these, which win.
std::string sanitizer_options(const char* variable, std::string_view options);

inline constexpr std::chrono::seconds default_time_limit{60};

enum class LeakCheck : std::uint8_t { on, off };

struct LaunchOptions {
  Flavour flavour = Flavour::checked;
  std::chrono::milliseconds time_limit = default_time_limit;
  LeakCheck leak_check = LeakCheck::on;
  OutputSink trace{};  // if set, gets a line for each step, cycle and thread switch
};

struct Run {
  // If the runner died, this has the probes that had fired, and no digest.
  Outcome outcome;
  std::string log;  // the runner's stderr, with its stacks symbolised
};

// Not thread-safe: give each thread its own.
class Launcher {
 public:
  explicit Launcher(std::filesystem::path libexec_dir = default_libexec_dir());

  // Requires a scenario within the limits. Throws std::runtime_error if the runner cannot start.
  Run launch(const Scenario& scenario, const LaunchOptions& options = {});
  // As above. The trace gives the lines of this text.
  Run launch(std::string_view text, const LaunchOptions& options = {});

  std::filesystem::path runner_path(Flavour flavour) const;

 private:
  std::filesystem::path libexec_dir_;
  Symbolizer symbolizer_;
};

}  // namespace midden::repro
