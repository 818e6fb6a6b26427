#include "models/conformance/conformance.h"

#include <set>

#include "repro/scenario/cost.h"
#include "support/progress.h"

namespace midden::models {
namespace {

// This limit is low because the censuses make a run many times slower than its estimate.
constexpr repro::Seconds max_estimated_work{0.05};

void add_folder(const std::filesystem::path& folder, Selection& selection) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".scn") paths.insert(entry.path());
  }
  if (paths.empty()) throw repro::InputError(folder.string() + ": the folder has no *.scn file");
  for (const std::filesystem::path& path : paths) {
    repro::ScenarioFile file = repro::load_scenario(path);
    if (repro::estimate_cost(file.scenario).work > max_estimated_work) {
      selection.too_big.push_back(file.name);
    } else {
      selection.files.push_back(std::move(file));
    }
  }
}

void check_scenario(const repro::ScenarioFile& file, repro::Launcher& launcher,
                    Conformance& total) {
  std::map<repro::HeapNumber, Checker> checkers;
  const auto accept = [&](const repro::HeapEvent& sent) {
    checkers.try_emplace(sent.heap, file.scenario.heap.block_bytes, total.steps);
    checkers.at(sent.heap).accept(sent.event);
  };
  try {
    const repro::Run run =
        launcher.launch(file.text, {.leak_check = repro::LeakCheck::off, .relocations = accept});
    if (const auto& finding = run.outcome.finding)
      total.failed_runs.push_back({file.name, finding->signature});
  } catch (const Nonconformance& violation) {
    total.violations.push_back({file.name, violation.what()});
  }
}

}  // namespace

Selection select_scenarios(const std::vector<std::filesystem::path>& paths) {
  Selection selection;
  for (const std::filesystem::path& path : paths) {
    if (std::filesystem::is_directory(path)) {
      add_folder(path, selection);
    } else {
      selection.files.push_back(repro::load_scenario(path));
    }
  }
  return selection;
}

Verdict Conformance::verdict() const {
  if (!violations.empty() || !failed_runs.empty()) return Verdict::fail;
  return steps.at("forward") + steps.at("evacuate") != 0 ? Verdict::pass : Verdict::vacuous;
}

Conformance check_conformance(const Selection& selection, repro::Launcher& launcher) {
  Conformance total{selection.files.size(), selection.too_big};
  Protocol<ConcreteLogic>::for_each_step([&](const char* name, auto...) { total.steps[name] = 0; });
  ProgressLine progress;
  for (const repro::ScenarioFile& file : selection.files) {
    progress.show("checking " + file.name);
    check_scenario(file, launcher, total);
  }
  return total;
}

}  // namespace midden::models
