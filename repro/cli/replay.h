// Replays one file as many times as the options ask, and comes to one verdict on it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "repro/cli/commands.h"
#include "repro/launch/launcher.h"
#include "repro/scenario/scenario_file.h"
#include "support/progress.h"

namespace midden::repro {

struct Replay {
  ScenarioFile file;
  Flavour flavour;
  std::optional<ScenarioFile> failed_variant{};  // with the fault or schedule that failed
  // The counts are sums over the runs, and the digests are the first run's.
  Outcome outcome{};
  std::uint64_t runs = 0;
  std::uint64_t schedules = 0;  // of those runs, the ones under other schedules
  std::vector<std::string> reasons_for_vacuity{};

  // The file to which the finding's step refers.
  const ScenarioFile& culprit() const { return failed_variant ? *failed_variant : file; }

  Verdict verdict() const {
    if (outcome.finding) return Verdict::fail;
    return reasons_for_vacuity.empty() ? Verdict::pass : Verdict::vacuous;
  }
};

class Replayer {
 public:
  explicit Replayer(const ReplayOptions& options) : options_(options) {}

  Replay replay(ScenarioFile file);

 private:
  // Runs the text, and adds the run to the replay.
  Outcome run_once(Replay& replay, std::string_view text, std::string_view progress);
  void add_run(Replay& replay, const Run& run);
  void repeat(Replay& replay);
  void try_other_schedules(Replay& replay);
  void fail_each(Replay& replay);
  // As NAME.LABEL.scn.
  void keep_variant(Replay& replay, const Scenario& variant, std::string_view label,
                    std::string_view change) const;

  const ReplayOptions& options_;
  Launcher launcher_ = options_.launcher();
  ProgressLine progress_;
};

}  // namespace midden::repro
