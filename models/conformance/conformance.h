// Runs scenarios on the checked collector, and holds what it did against the protocol.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/conformance/concrete_logic.h"
#include "repro/launch/launcher.h"
#include "repro/scenario/scenario_file.h"

namespace midden::models {

struct ScenarioFailure {
  std::string scenario;
  std::string reason;
};

struct Conformance {
  std::size_t scenarios = 0;  // that ran
  StepCounts steps{};
  std::vector<ScenarioFailure> violations;
  std::vector<ScenarioFailure> failed_runs;  // ended by a finding, with no violation before it
  std::vector<std::string> too_big;          // and so not run

  // Vacuous unless some object moved.
  Verdict verdict() const;
};

struct Selection {
  std::vector<repro::ScenarioFile> files;
  std::vector<std::string> too_big;
};

// A folder stands for its *.scn files, but for the big ones. Throws repro::InputError.
Selection select_scenarios(const std::vector<std::filesystem::path>& paths);

void check_conformance(repro::Launcher& launcher, const repro::ScenarioFile& file,
                       Conformance& total);

}  // namespace midden::models
