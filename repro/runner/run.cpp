#include "repro/runner/run.h"

#include <atomic>
#include <cstdlib>

#include "repro/runner/stage.h"

namespace midden::repro {
namespace {

// After a finding it goes on pointing at the abandoned stage.
std::atomic<Stage*> current_stage = nullptr;

// Only the tools set the variable, so it always names a tier.
Tier tier_in_environment() {
  const char* const name = std::getenv(judge_variable);
  return tier_named(name != nullptr ? name : "").value_or(Tier::midden);
}

}  // namespace

Outcome run(const Scenario& scenario, RunListener* listener) {
  static RunListener deaf;
  static const Tier judged = tier_in_environment();
  auto* const stage = new Stage(scenario, judged, listener != nullptr ? *listener : deaf);
  current_stage = stage;
  Outcome outcome = stage->run();
  if (!outcome.finding) delete current_stage.exchange(nullptr);
  return outcome;
}

ProbeCounts probes_so_far() {
  const Stage* const stage = current_stage;
  return stage != nullptr ? stage->probes() : ProbeCounts{};
}

}  // namespace midden::repro
