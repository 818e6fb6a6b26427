// Replays one file as many times as the options ask, and reaches one verdict on it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "repro/cli/commands.h"

namespace midden::repro {

struct Replay {
  ScenarioFile file;
  Flavour flavour;
  std::optional<ScenarioFile> failed_variant{};  // the file with the fault or schedule that failed
  // The counts are sums over the runs, and the digests are the first run's.
  Outcome outcome{};
  std::uint64_t runs = 0;
  std::uint64_t schedules = 0;  // how many of those runs had other schedules
  std::vector<std::string> reasons_for_vacuity{};

  // The file to which the finding's step refers.
  const ScenarioFile& culprit() const { return failed_variant ? *failed_variant : file; }

  Verdict verdict() const {
    if (outcome.finding) return Verdict::fail;
    return reasons_for_vacuity.empty() ? Verdict::pass : Verdict::vacuous;
  }
};

Replay replay_file(const ScenarioFile& file, const ReplayOptions& options, Launcher& launcher);

}  // namespace midden::repro
