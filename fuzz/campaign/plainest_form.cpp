#include "fuzz/campaign/plainest_form.h"

#include <chrono>
#include <optional>
#include <set>

#include "repro/minimize/complexity.h"
#include "repro/minimize/rewire.h"
#include "repro/scenario/limits.h"
#include "repro/scenario/text.h"

namespace midden::fuzz {
namespace {

using repro::Minimized;

constexpr std::chrono::seconds search_limit{30};
constexpr std::uint64_t max_rewirings = 300;

class Neighbourhood {
 public:
  Neighbourhood(repro::Launcher& launcher, const repro::MinimizeOptions& options)
      : launcher_(launcher), options_(options) {}

  Minimized shrunk(const Minimized& start) {
    return repro::minimize(launcher_, start.scenario, start.run, options_);
  }

  // What a walk or a read trips over, a collection in its place often does too.
  std::optional<Minimized> as_failing_cycle(const Minimized& small) {
    const repro::Finding finding = small.run.outcome.finding.value_or(repro::Finding{});
    if (!finding.step || !finding.cycle.empty()) return std::nullopt;
    repro::Scenario scenario = small.scenario;
    repro::Step& step = scenario.threads.at(finding.step->thread).at(finding.step->step);
    step = {.op = repro::Op::minor, .preemptions = step.preemptions};
    return failure_of(std::move(scenario));
  }

  // A test that asks about the wrong object errs both ways, and neither shrinks to the other.
  std::optional<Minimized> other_symptom_of(const Minimized& small) {
    std::set<std::string> tried{repro::print_scenario(small.scenario)};
    for (std::uint64_t seed = 0; seed < max_rewirings && has_time(); ++seed) {
      repro::Scenario scenario = repro::rewired(small.scenario, seed);
      if (!tried.insert(repro::print_scenario(scenario)).second) continue;
      std::optional<Minimized> other = failure_of(std::move(scenario));
      if (other && other->run.signature() != small.run.signature()) return other;
    }
    return std::nullopt;
  }

 private:
  bool has_time() const { return std::chrono::steady_clock::now() < options_.deadline; }

  std::optional<Minimized> failure_of(repro::Scenario scenario) {
    if (repro::exceeded_limit(scenario)) return std::nullopt;
    repro::Run run = launcher_.launch(
        scenario, {.flavour = options_.flavour, .time_limit = options_.time_limit});
    if (!run.outcome.finding) return std::nullopt;
    return Minimized{std::move(scenario), std::move(run)};
  }

  repro::Launcher& launcher_;
  const repro::MinimizeOptions& options_;
};

}  // namespace

std::string plainest_signature(repro::Launcher& launcher, const Minimized& small,
                               repro::MinimizeOptions options) {
  options.likeness = repro::Likeness::any_failure;
  options.deadline = std::chrono::steady_clock::now() + search_limit;
  Neighbourhood nearby(launcher, options);

  const Minimized plain = nearby.shrunk(nearby.as_failing_cycle(small).value_or(small));
  if (plain.scenario.is_soak()) return plain.run.signature();
  if (const std::optional<Minimized> other = nearby.other_symptom_of(plain)) {
    const Minimized rival = nearby.shrunk(*other);
    if (repro::complexity_of(rival.scenario) < repro::complexity_of(plain.scenario)) {
      return rival.run.signature();
    }
  }
  return plain.run.signature();
}

}  // namespace midden::fuzz
