#include "repro/minimize/minimize.h"

#include <algorithm>
#include <utility>

#include "repro/launch/diagnosis.h"
#include "repro/minimize/requirements.h"
#include "repro/minimize/shrink.h"
#include "repro/scenario/limits.h"

namespace midden::repro {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

// Real threads may miss a failure that the same scenario shows on another run.
constexpr unsigned tries_on_real_threads = 3;
// How much longer than a candidate's a run must last, to be sure that it hangs.
constexpr unsigned hang_confirmation_factor = 10;

// The shortest wait after which a run has probably hung. Every step towards a smaller hang costs
// one of these.
milliseconds patience_for(const Scenario& scenario, Flavour flavour) {
  // A run must have time to find that its child has hung.
  const bool forks = !runs_on_fibers(flavour) && scenario.has(Op::fork);
  return 500ms + (forks ? 2 * max_child_idle_time : 0s) +
         std::chrono::ceil<milliseconds>(2 * estimate_cost(scenario).work);
}

bool asks_for_a_cycle(const Step& step) {
  return step.op == Op::minor || step.op == Op::major || step.op == Op::compact ||
         step.op == Op::fill_nursery;
}

bool collects(const Scenario& scenario, const ProbeCounts& fired) {
  return scenario.is_soak() || fired[Probe::minor] + fired[Probe::major] > 0 ||
         std::ranges::any_of(scenario.threads, [](const Steps& steps) {
           return std::ranges::any_of(steps, asks_for_a_cycle);
         });
}

// Runs candidates, and keeps the last that failed as the original did.
class Trials {
 public:
  Trials(Launcher& launcher, const MinimizeOptions& options, Minimized original)
      : launcher_(launcher), options_(options), last_(std::move(original)) {}

  bool still_fails(const Scenario& candidate, unsigned patience_factor = 1) {
    const bool repeats = repeats_exactly(candidate, options_.flavour);
    for (unsigned i = 0; i < (repeats ? 1 : tries_on_real_threads) && !is_out_of_time(); ++i) {
      Run run = launch(candidate, patience_factor * patience_for(candidate, options_.flavour));
      if (is_alike(run)) {
        last_.scenario = candidate;
        last_.run = std::move(run);
        return true;
      }
    }
    return false;
  }

  const Minimized& last() const { return last_; }
  std::string signature() const { return last_.run.signature(); }

 private:
  bool is_alike(const Run& run) const {
    if (run.signature() == signature()) return true;
    // A candidate gets too little time to be called a hang on the strength of one run.
    return options_.likeness == Likeness::any_failure && run.outcome.finding &&
           run.signature() != hang_signature;
  }

  bool is_out_of_time() const { return std::chrono::steady_clock::now() >= options_.deadline; }

  Run launch(const Scenario& candidate, milliseconds patience) {
    const bool seeks_leak = signature().starts_with(leak_invariant);
    Run run =
        launcher_.launch(candidate, {.flavour = options_.flavour,
                                     .time_limit = std::min(patience, options_.time_limit),
                                     .leak_check = seeks_leak ? LeakCheck::on : LeakCheck::off});
    ++last_.runs;
    if (options_.on_progress) options_.on_progress({last_.runs, step_count(last_.scenario)});
    return run;
  }

  Launcher& launcher_;
  const MinimizeOptions& options_;
  Minimized last_;
};

// A scenario that collects nothing would turn vacuous, not green, once its bug was fixed.
void try_to_add_a_cycle(Trials& trials) {
  Scenario scenario = trials.last().scenario;
  if (scenario.threads.empty() || collects(scenario, probes_fired_by(trials.last().run.outcome)))
    return;
  scenario.threads.back().push_back({.op = Op::minor});
  if (!exceeded_limit(scenario)) trials.still_fails(scenario);
}

}  // namespace

Minimized minimize(Launcher& launcher, const Scenario& scenario, const Run& failure,
                   const MinimizeOptions& options) {
  Minimized original{scenario, failure};
  original.scenario.required.clear();
  original.scenario.wanted_schedules = 0;

  Trials trials(launcher, options, original);
  shrink(
      original.scenario, [&](const Scenario& candidate) { return trials.still_fails(candidate); },
      options.flavour);
  try_to_add_a_cycle(trials);

  // On a busy machine a slow run passes for a hang, and would lead the search astray.
  const bool misled =
      trials.signature() == hang_signature &&
      !trials.still_fails(Scenario(trials.last().scenario), hang_confirmation_factor);
  Minimized result = misled ? original : trials.last();
  result.runs = trials.last().runs;
  result.scenario.required = telling_probes(probes_fired_by(result.run.outcome), options.flavour);
  if (scenario.is_soak()) result.scenario.required.clear();  // its bounds say if it is vacuous
  result.run.outcome.unmet.clear();
  return result;
}

}  // namespace midden::repro
