#include "fuzz/campaign/triage.h"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/campaign/summary_json.h"
#include "fuzz/worker/harness.h"
#include "repro/launch/diagnosis.h"
#include "repro/report/report.h"
#include "repro/scenario/limits.h"

namespace midden::fuzz {
namespace {

using repro::Flavour;

constexpr std::chrono::minutes minimize_limit{2};

std::optional<repro::Scenario> scenario_of(const Death& death) {
  if (!death.input) return std::nullopt;
  repro::ParseResult result = repro::parse_scenario(*death.input);
  auto* const parsed = std::get_if<repro::ParsedScenario>(&result);
  if (parsed == nullptr || repro::exceeded_limit(parsed->scenario)) return std::nullopt;
  return std::move(parsed->scenario);
}

// For a failure that cannot be replayed, the worker's own words are all there is.
repro::Finding finding_in(std::string_view log, repro::ExitStatus status) {
  if (const std::size_t prefix = log.find(signature_prefix); prefix != std::string_view::npos) {
    const std::string_view rest = log.substr(prefix + signature_prefix.size());
    const std::string signature(rest.substr(0, rest.find('\n')));
    repro::Finding finding;
    finding.invariant = signature.substr(0, signature.find(' '));
    finding.signature = signature;
    return finding;
  }
  const bool timed_out = log.find("libFuzzer: timeout") != std::string_view::npos;
  return timed_out ? repro::diagnose_hang(log, hang_limit) : repro::diagnose_crash(log, status);
}

std::string describe_unconfirmed(const Bug& bug) {
  return fmt::format("FAIL {}\n  {}\n  log: {}\n", bug.finding.signature,
                     bug.original_steps ? "flaky: its input passes in a fresh process"
                                        : "the worker died, and left no input to replay",
                     bug.folder.log().string());
}

// Makes a failing run of `file` the one that the bug's report and log tell of.
void store_run(Bug& bug, const repro::ScenarioFile& file, const repro::Run& run) {
  bug.finding = run.outcome.finding.value_or(bug.finding);
  bug.report = repro::describe_run(file, run.outcome, Flavour::checked);
  write_atomically(bug.folder.log(), bug.report + run.log);
}

}  // namespace

void Triage::examine(const Death& death, Seconds elapsed, const OnProgress& on_progress) {
  const Failure failure = diagnose(death);
  const auto known = std::ranges::find(bugs_, failure.finding.signature,
                                       [](const Bug& bug) { return bug.finding.signature; });
  const bool is_new = known == bugs_.end();
  Bug& bug =
      is_new ? bugs_.emplace_back(Bug{.target = death.target, .found_after = elapsed}) : *known;
  ++bug.count;

  // An input that replays is worth more than an earlier one that did not.
  const bool is_best_yet = is_new || (failure.replay && !bug.confirmed);
  if (is_best_yet) store_failure(bug, death, failure);
  store_record(bug);
  if (is_best_yet && failure.replay) minimize(bug, *failure.replay, on_progress);
}

Triage::Failure Triage::diagnose(const Death& death) {
  if (const std::optional<repro::Scenario> scenario = scenario_of(death)) {
    const repro::Run replay = launcher_.launch(*scenario, {.time_limit = hang_limit});
    if (replay.outcome.finding) return {*replay.outcome.finding, replay.log, replay};
  }
  const std::string log = repro::Symbolizer().symbolize(death.log, death.program);
  return {finding_in(log, death.status), log};
}

void Triage::store_failure(Bug& bug, const Death& death, const Failure& failure) const {
  bug.finding = failure.finding;
  bug.folder = folder_.finding(bug.finding.invariant, bug.finding.signature);
  bug.confirmed = failure.replay.has_value();
  if (const std::optional<repro::Scenario> scenario = scenario_of(death); scenario && death.input) {
    write_atomically(bug.folder.original(), *death.input);
    bug.original_steps = repro::step_count(*scenario);
  }
  if (failure.replay) {
    store_run(bug, repro::load_scenario(bug.folder.original()), *failure.replay);
  } else {
    bug.report = describe_unconfirmed(bug);
    write_atomically(bug.folder.log(), failure.log);
  }
}

void Triage::minimize(Bug& bug, const repro::Run& replay, const OnProgress& on_progress) {
  const repro::Minimized minimized =
      repro::minimize(launcher_, repro::load_scenario(bug.folder.original()).scenario, replay,
                      {.time_limit = hang_limit,
                       .deadline = Clock::now() + minimize_limit,
                       .on_progress = [&](const repro::MinimizeProgress& progress) {
                         on_progress(bug, progress);
                       }});
  store_run(bug,
            repro::save_scenario(bug.folder.minimized(), minimized.scenario, bug.finding.signature),
            minimized.run);
  bug.minimized_steps = repro::step_count(minimized.scenario);
  store_record(bug);
}

void Triage::store_record(const Bug& bug) const {
  write_atomically(bug.folder.record(), print_finding_record(bug, folder_) + '\n');
}

}  // namespace midden::fuzz
