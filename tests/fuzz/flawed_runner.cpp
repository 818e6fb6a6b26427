// Stands in for the runner, with the flaw that MIDDEN_TEST_FLAW names. A flaw shows in any scenario
// that has both a `weak` step and a `compact` step.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "fuzz/worker/tally.h"
#include "repro/runner/run.h"

namespace midden::repro {
namespace {

bool has(const Scenario& scenario, Op op) {
  return std::ranges::any_of(scenario.threads, [&](const Steps& steps) {
    return std::ranges::find(steps, op, &Step::op) != steps.end();
  });
}

Finding finding_in(std::string_view cycle_kind) {
  Finding finding;
  finding.invariant = "lost-object";
  finding.signature = "lost-object " + std::string(cycle_kind);
  return finding;
}

}  // namespace

Outcome run(const Scenario& scenario, RunListener* /*listener*/) {
  const char* const setting = std::getenv("MIDDEN_TEST_FLAW");
  const std::string_view flaw = setting == nullptr ? "" : setting;
  const bool in_worker = std::getenv(fuzz::tally_variable) != nullptr;

  Outcome outcome;
  outcome.exercise = {.minors = 1, .objects_moved = 1, .switches_in_pauses = 1};
  outcome.probes[Probe::minor] = 1;
  if (flaw == "nothing-moves") outcome.exercise.objects_moved = 0;
  if (!has(scenario, Op::weak) || !has(scenario, Op::compact)) return outcome;

  if (flaw == "finding" || (flaw == "flaky" && in_worker)) outcome.finding = finding_in("minor");
  if (flaw == "two-findings") {
    outcome.finding = finding_in(scenario.heap.encoding == Encoding::plain ? "minor" : "major");
  }
  if (flaw == "crash") std::abort();
  if (flaw == "killed") std::raise(SIGKILL);
  return outcome;
}

ProbeCounts probes_so_far() { return {}; }

}  // namespace midden::repro
