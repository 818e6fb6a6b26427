#include "repro/runner/run.h"

#include <atomic>

#include "repro/runner/stage.h"

namespace midden::repro {
namespace {

// After a finding it goes on pointing at the abandoned stage.
std::atomic<Stage*> current_stage = nullptr;

}  // namespace

Outcome run(const Scenario& scenario, RunListener* listener) {
  static RunListener deaf;
  auto* const stage = new Stage(scenario, listener != nullptr ? *listener : deaf);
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
