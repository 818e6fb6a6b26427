#include "repro/minimize/minimize.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "repro/launch/diagnosis.h"
#include "repro/launch/schedule_search.h"
#include "repro/minimize/requirements.h"
#include "repro/minimize/shrink.h"
#include "repro/scenario/limits.h"
#include "repro/scenario/reschedule.h"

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

bool asks_for_a_cycle(const Step& step) { return has_trait(step.op, trait::collects); }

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

  std::optional<Choices> record(const Scenario& scenario) {
    if (is_out_of_time() || signature() == hang_signature) return std::nullopt;
    return choices_in(launch(scenario, options_.time_limit, Recording::choices).recorded, scenario);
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

  Run launch(const Scenario& candidate, milliseconds patience,
             std::optional<Recording> recording = {}) {
    const bool seeks_leak = signature().starts_with(leak_invariant);
    Run run =
        launcher_.launch(candidate, {.flavour = options_.flavour,
                                     .time_limit = std::min(patience, options_.time_limit),
                                     .leak_check = seeks_leak ? LeakCheck::on : LeakCheck::off,
                                     .recording = recording});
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

Minimized shrunk(Launcher& launcher, const Minimized& original, const MinimizeOptions& options) {
  Trials trials(launcher, options, original);
  shrink(
      original.scenario, [&](const Scenario& candidate) { return trials.still_fails(candidate); },
      options.flavour, [&](const Scenario& best) { return trials.record(best); });
  try_to_add_a_cycle(trials);

  // On a busy machine a slow run passes for a hang, and would lead the search astray.
  const bool misled =
      trials.signature() == hang_signature &&
      !trials.still_fails(Scenario(trials.last().scenario), hang_confirmation_factor);
  Minimized result = misled ? original : trials.last();
  result.runs = trials.last().runs;
  return result;
}

// Random change points count as more than any list of preemptions.
std::size_t preemptions_in(const Scenario& scenario) {
  return scenario.schedule.change_period != 0 ? std::numeric_limits<std::size_t>::max()
                                              : preemption_count(scenario);
}

// A failing schedule may have no simpler one near it, although there are some. So this looks for
// other schedules in which the small scenario fails alike, and shrinks those too.
void retry_from_other_schedules(Launcher& launcher, Minimized& best,
                                const MinimizeOptions& options) {
  constexpr std::size_t few_preemptions = 3;
  constexpr std::uint64_t max_retries = 4;
  constexpr std::uint64_t schedules_per_retry = 10'000;
  constexpr std::chrono::seconds search_time{10};
  if (!runs_on_fibers(options.flavour) || !best.scenario.is_concurrent() ||
      best.run.signature() == hang_signature)
    return;

  for (std::uint64_t seed = 0;
       seed != max_retries && preemptions_in(best.scenario) > few_preemptions; ++seed) {
    const auto show = [&](std::uint64_t /*clean*/) {
      if (options.on_progress) options.on_progress({best.runs, step_count(best.scenario)});
    };
    const SearchResult search = search_schedules(
        launcher, without_schedule(best.scenario),
        {.schedules = schedules_per_retry,
         .seed = seed,
         .launch = {.flavour = options.flavour, .time_limit = options.time_limit},
         .deadline = std::min(options.deadline, std::chrono::steady_clock::now() + search_time),
         .on_progress = show});
    if (!search.failure) return;
    if (search.failure->run.signature() != best.run.signature()) continue;
    Minimized other =
        shrunk(launcher, {search.failure->scenario, search.failure->run, best.runs}, options);
    best.runs = other.runs;
    if (preemptions_in(other.scenario) < preemptions_in(best.scenario)) best = std::move(other);
  }
}

}  // namespace

Minimized minimize(Launcher& launcher, const Scenario& scenario, const Run& failure,
                   const MinimizeOptions& options) {
  Minimized original{scenario, failure};
  original.scenario.required.clear();
  original.scenario.wanted_schedules = 0;

  Minimized result = shrunk(launcher, original, options);
  retry_from_other_schedules(launcher, result, options);
  result.scenario.required = telling_probes(probes_fired_by(result.run.outcome), options.flavour);
  if (scenario.is_soak()) result.scenario.required.clear();  // its bounds say if it is vacuous
  result.run.outcome.unmet.clear();
  return result;
}

}  // namespace midden::repro
