// Runs scenarios in child processes, so that a crash, a sanitiser's report, a leak or a hang comes
// back as a Finding like any other.
//
//   Launcher launcher;
//   const Run run = launcher.launch(scenario, {.flavour = Flavour::tsan});
//   if (run.outcome.finding) group_by(run.outcome.finding->signature);
//
// The machine's trouble is never a Finding. A run that is ended from outside, or whose runner
// cannot start, is tried again. If the trouble lasts, the launcher throws EnvironmentError.

#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "repro/report/relocation_line.h"
#include "repro/report/schedule_lines.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/scenario.h"
#include "repro/scenario/scenario_file.h"
#include "support/environment_error.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/symbolizer.h"

namespace midden::repro {

inline constexpr std::chrono::seconds default_time_limit{60};
// Well above what a scenario within the limits needs.
inline constexpr std::size_t default_memory_limit_bytes = std::size_t{4} << 30U;

// For LaunchOptions::drawn_cycle: the one in which the run fails, or else its last.
inline constexpr std::uint64_t last_cycle = 0;

enum class LeakCheck : std::uint8_t { on, off };

struct LaunchOptions {
  Flavour flavour = Flavour::checked;
  // Of running time. A run that still begins steps or cycles gets longer, if its estimate is high.
  std::chrono::milliseconds time_limit = default_time_limit;
  LeakCheck leak_check = LeakCheck::on;
  OutputSink trace{};  // if set, gets a line for each step, cycle and thread switch
  std::optional<std::uint64_t> drawn_cycle{};
  std::function<void(const HeapEvent&)> relocations{};  // needs the checked flavour
  std::optional<Recording> recording{};                 // likewise
};

struct Run {
  // If the runner died, this has the probes that had fired, and no digest.
  Outcome outcome;
  std::string log;           // the runner's stderr, with its stacks symbolised
  std::string heap_graph{};  // for Graphviz; empty unless the cycle that was asked for came
  std::vector<ScheduleLine> recorded{};

  // Of its finding. Empty if it has none.
  std::string signature() const { return outcome.finding ? outcome.finding->signature : ""; }
};

// Runs of one scenario under the schedules that reschedule.h makes from consecutive seeds.
struct Series {
  std::vector<Outcome> clean;    // of the runs that found nothing
  std::optional<Run> failure{};  // of the run after those
};

// What all of a launcher's runners run under.
struct Supervision {
  std::size_t memory_limit_bytes = default_memory_limit_bytes;
  std::vector<std::string> environment{};  // NAME=value
  Tier judged = Tier::midden;
  // Called many times a second while a runner runs. If it throws, the runner is killed.
  std::function<void()> while_waiting = [] {};
};

// For Command::environment: the supervision's own variables, and the one that names its tier.
std::vector<std::string> environment_of(const Supervision& supervision);

// Otherwise threads or helpers race for real, and a failure need not show in every run.
inline bool repeats_exactly(const Scenario& scenario, Flavour flavour) {
  // Helpers change where objects land, which hardly matters to a soak.
  if (scenario.is_soak()) return scenario.threads.size() <= 1;
  return runs_on_fibers(flavour) || !scenario.is_concurrent();
}

// Not thread-safe: give each thread its own.
class Launcher {
 public:
  explicit Launcher(std::filesystem::path libexec_dir = default_libexec_dir(),
                    Supervision supervision = {});

  // Requires a scenario within the limits.
  Run launch(const Scenario& scenario, const LaunchOptions& options = {});
  // As above. The trace gives the lines of this text.
  Run launch(std::string_view text, const LaunchOptions& options = {});
  // Runs it once if it repeats exactly, and otherwise until it fails, 20 times at most.
  Run provoke(const ScenarioFile& file, const LaunchOptions& options);
  // Up to `count` runs, many to a process, which is far quicker. The time limit is for each.
  Series launch_series(const Scenario& scenario, std::uint64_t first_seed, std::uint64_t count,
                       const LaunchOptions& options = {});

  std::filesystem::path runner_path(Flavour flavour) const;

 private:
  // Adds the outcomes that had no finding to `clean`, and gives the last run.
  Run serve(std::string_view text, const LaunchOptions& options, std::vector<std::string> arguments,
            std::vector<Outcome>& clean);
  // One try. Throws EnvironmentError, and then leaves `clean` as it was.
  Run run_runner(const Command& command, const LaunchOptions& options, std::vector<Outcome>& clean);

  std::filesystem::path libexec_dir_;
  Supervision supervision_;
  Symbolizer symbolizer_;
};

}  // namespace midden::repro
