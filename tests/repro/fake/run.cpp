// run.h, with no collector behind it. Each `alloc` counts as a scratch request that never fails.

#include "repro/runner/run.h"

#include <unistd.h>

#include <algorithm>

#include "tests/repro/fake/mishap.h"

namespace midden::repro {
namespace {

using fake::Mishap;

Outcome outcome;
std::uint32_t last_length = 0;

bool loses_an_object(Mishap mishap, const Scenario& scenario) {
  constexpr Fault fatal{Resource::scratch, 2, Recurrence::onward};
  if (mishap == Mishap::lost_object_by_race) return scenario.schedule.seed % 20 == 7;
  return mishap == Mishap::lost_object || (mishap == Mishap::lost_object_under_fault &&
                                           std::ranges::count(scenario.faults, fatal) > 0);
}

void execute(const Scenario& scenario, StepIndex index, RunListener& listener) {
  const Step& step = scenario.threads[index.thread][index.step];
  listener.before_step(index);
  ++outcome.exercise.steps;
  if (step.op == Op::alloc) {
    ++outcome.exercise.scratch_requests;
    last_length = step.length;
  } else if (step.op == Op::minor) {
    outcome.probes[Probe::minor] = ++outcome.exercise.minors;
    outcome.probes[Probe::weak_cleared] = 1;
  } else if (step.op == Op::oversize && outcome.exercise.minors > 0) {
    const auto mishap = static_cast<Mishap>(step.count);
    listener.before_cycle(outcome.exercise.minors + 1, "major");
    fake::bring_about(mishap, last_length);
    if (mishap == Mishap::changing_digest) outcome.digest = static_cast<std::uint64_t>(getpid());
    if (loses_an_object(mishap, scenario)) {
      outcome.finding = {"lost-object", "lost-object major", index,
                         "major #2",    {"it is gone"},      Promise::integrity};
    }
  }
}

}  // namespace

Outcome run(const Scenario& scenario, RunListener* listener) {
  for (std::uint32_t thread = 0; thread < scenario.threads.size(); ++thread) {
    for (std::uint32_t step = 0; step < scenario.threads[thread].size() && !outcome.finding;
         ++step) {
      execute(scenario, {thread, step}, *listener);
    }
  }
  return outcome;
}

ProbeCounts probes_so_far() { return outcome.probes; }

}  // namespace midden::repro
