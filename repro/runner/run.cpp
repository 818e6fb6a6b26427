#include "repro/runner/run.h"

#include <atomic>
#include <cstdlib>

#include "repro/runner/scenario_run.h"

namespace midden::repro {
namespace {

// After a finding it goes on pointing at the abandoned stage.
std::atomic<ScenarioRun*> current_run = nullptr;

// Only the tools set the variable, so it always names a tier.
Tier tier_in_environment() {
  const char* const name = std::getenv(judge_variable);
  return tier_named(name != nullptr ? name : "").value_or(Tier::midden);
}

}  // namespace

Outcome run(const Scenario& scenario, RunListener* listener) {
  static RunListener deaf;
  static const Tier judged = tier_in_environment();
  auto* const scenario_run =
      new ScenarioRun(scenario, judged, listener != nullptr ? *listener : deaf);
  current_run = scenario_run;
  Outcome outcome = scenario_run->run();
  if (!outcome.finding) delete current_run.exchange(nullptr);
  return outcome;
}

ProbeCounts probes_so_far() {
  const ScenarioRun* const scenario_run = current_run;
  return scenario_run != nullptr ? scenario_run->probes() : ProbeCounts{};
}

}  // namespace midden::repro
