#include "models/conformance/conformance.h"

#include <map>
#include <set>

#include "models/conformance/checker.h"
#include "repro/scenario/cost.h"

namespace midden::models {
namespace {

// The censuses make a run many times slower than the estimate.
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

}  // namespace

Verdict Conformance::verdict() const {
  if (!violations.empty() || !failed_runs.empty()) return Verdict::fail;
  const auto took = [this](Step step) { return steps.at(static_cast<std::size_t>(step)) != 0; };
  return took(Step::forward) || took(Step::evacuate) ? Verdict::pass : Verdict::vacuous;
}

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

void check_conformance(repro::Launcher& launcher, const repro::ScenarioFile& file,
                       Conformance& total) {
  ++total.scenarios;
  std::map<repro::HeapNumber, Checker> checkers;
  const auto accept = [&](const repro::HeapEvent& heard) {
    checkers.try_emplace(heard.heap, file.scenario.heap.block_bytes)
        .first->second.accept(heard.event);
  };
  try {
    const repro::Run run =
        launcher.launch(file.text, {.leak_check = repro::LeakCheck::off, .relocations = accept});
    if (run.outcome.finding)
      total.failed_runs.push_back({file.name, run.outcome.finding->signature});
  } catch (const Nonconformance& violation) {
    total.violations.push_back({file.name, violation.what()});
  }
  for (const auto& [heap, checker] : checkers) {
    for (std::size_t step = 0; step != step_count; ++step) {
      total.steps.at(step) += checker.steps_taken().at(step);
    }
  }
}

}  // namespace midden::models
