// Stands in for the runner, with the flaw that the variable FLAW names. Most flaws show in any
// scenario that has both a `weak` step and a `compact` step.

#include <unistd.h>

#include <algorithm>
#include <concepts>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "repro/runner/run.h"
#include "repro/runner/sabotage.h"
#include "repro/scenario/limits.h"
#include "repro/tally/tally.h"

namespace midden::repro {
namespace {

bool has_step(const Scenario& scenario, std::predicate<Step> auto matches) {
  return std::ranges::any_of(
      scenario.threads, [&](const Steps& steps) { return std::ranges::any_of(steps, matches); });
}

bool has(const Scenario& scenario, Op op) {
  return has_step(scenario, [&](const Step& step) { return step.op == op; });
}

Finding finding_in(std::string_view circumstances) {
  Finding finding;
  finding.invariant = "lost-object";
  finding.signature = "lost-object " + std::string(circumstances);
  return finding;
}

// Fails in two ways. The shorter one needs a `weak` step between two different roots, so only
// rewiring can reach it from the longer one; deleting steps cannot.
std::optional<Finding> err_by_wiring(const Scenario& scenario) {
  const auto has_wired = [&](Op op, bool to_itself) {
    return has_step(scenario, [&](const Step& step) {
      return step.op == op && (step.to == step.from) == to_itself;
    });
  };
  if (has_wired(Op::weak, true) && has_wired(Op::move, false)) return finding_in("on one root");
  if (has_wired(Op::weak, false)) return finding_in("on two roots");
  return std::nullopt;
}

[[noreturn]] void eat_memory() {
  for (std::vector<std::vector<char>> hoard;; ::usleep(1000)) hoard.emplace_back(1U << 20U, 'x');
}

// Holds 300 MiB for long enough that the parent's memory check notices.
void borrow_memory() {
  std::vector<std::vector<char>> hoard;
  while (hoard.size() < 300) hoard.emplace_back(1U << 20U, 'x');
  ::usleep(300'000);
}

// Only the minimiser turns the leak check off.
bool is_minimisers_run() {
  const char* const options = std::getenv("ASAN_OPTIONS");
  return options != nullptr && std::string_view(options).ends_with("detect_leaks=0");
}

void die_or_stall(std::string_view flaw, bool in_worker) {
  if (flaw == "crash") std::abort();
  if (flaw == "silent") std::_Exit(9);
  if (flaw == "killed" || (flaw == "killed-in-worker" && in_worker)) std::raise(SIGKILL);
  if (flaw == "greedy" && in_worker) eat_memory();
  if (flaw == "heavy") borrow_memory();
  while (flaw == "hang" && in_worker) ::pause();
  while (flaw == "stalls-minimiser" && is_minimisers_run()) ::pause();
}

std::optional<Finding> show(std::string_view flaw, const Scenario& scenario) {
  const bool in_worker = std::getenv(tally_variable) != nullptr;
  if (flaw == "two-bugs" && has(scenario, Op::chain) && has(scenario, Op::major)) {
    return finding_in("major");
  }
  if (flaw == "race" && scenario.is_concurrent() && scenario.schedule.seed % 50 == 7)
    return finding_in("by a race");
  if (!has(scenario, Op::weak) || !has(scenario, Op::compact)) return std::nullopt;

  die_or_stall(flaw, in_worker);
  if (flaw == "two-signatures") {
    return finding_in(scenario.heap.encoding == Encoding::plain ? "minor" : "minor tagged");
  }
  if (flaw == "errs-both-ways") return err_by_wiring(scenario);
  const bool shows = flaw == "finding" || flaw == "killed-in-worker" ||
                     flaw == "stalls-minimiser" || flaw == "two-bugs" ||
                     (flaw == "flaky" && in_worker) ||
                     (flaw == "rare-schedule" && scenario.schedule.seed % 50 == 7) ||
                     (flaw == "half-fixed" && step_count(scenario) > 2) ||
                     (flaw == "inherited" && std::getenv("LSAN_OPTIONS") != nullptr) ||
                     (flaw == "inherited" && std::getenv("MIDDEN_ZEAL") != nullptr);
  return shows ? std::optional(finding_in("minor")) : std::nullopt;
}

}  // namespace

Outcome run(const Scenario& scenario, RunListener* /*listener*/) {
  const char* const setting = std::getenv("FLAW");
  const std::string_view flaw = setting == nullptr ? "" : setting;

  Outcome outcome;
  outcome.exercise = {.minors = 1, .objects_moved = 1, .switches_in_pauses = 1};
  outcome.probes[Probe::minor] = flaw == "no-probe" ? 0 : 1;
  if (flaw == "nothing-moves") outcome.exercise.objects_moved = 0;
  if (std::getenv(sabotage_variable) == nullptr) {
    outcome.finding = show(flaw, scenario);
  } else if (flaw != "blind") {
    outcome.finding = finding_in("by sabotage");
  }
  if (flaw == "race") {
    outcome.probes[Probe::id_race] = outcome.finding ? 1 : 0;
    outcome.probes[Probe::pause_contended] = scenario.schedule.seed % 3 == 0 ? 0 : 1;
  }
  return outcome;
}

ProbeCounts probes_so_far() { return {}; }

}  // namespace midden::repro
