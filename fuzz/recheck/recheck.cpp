#include "fuzz/recheck/recheck.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/campaign/property_batch.h"
#include "fuzz/campaign/worker.h"
#include "repro/report/report.h"
#include "repro/scenario/reschedule.h"

namespace midden::fuzz {
namespace {

// The lane whose programs it takes to run the case.
Lane lane_to_replay(const Case& found) {
  if (found.batch) return Lane::properties;
  return std::ranges::find(lane_table, found.flavour, &LaneInfo::flavour)->lane;
}

void count_run(Tally& tally, const repro::Outcome& outcome) {
  tally += {.scenarios = 1, .exercise = outcome.exercise, .probes = outcome.probes};
}

std::string signature_in(const repro::Run& run) {
  return run.outcome.finding.value_or(repro::Finding{}).signature;
}

// A property has no schedule, so it gets fresh cases.
CaseRecheck recheck_property(const Case& found, const PropertyBatch& stored, const Build& build,
                             const RecheckOptions& options) {
  for (const PropertyBatch& batch : {stored, {stored.property, options.seed, options.schedules}}) {
    const repro::Verdict verdict = run_batch(batch, build, {});
    if (verdict == repro::Verdict::pass) continue;
    if (verdict == repro::Verdict::vacuous) {
      return {.found = found, .explanation = "the property is gone, or its subject is now rare"};
    }
    return {.found = found,
            .status = Status::failing,
            .explanation = fmt::format("the property fails with seed {}", batch.seed),
            .replay = batch.command()};
  }
  return {.found = found,
          .status = Status::fixed,
          .schedules = options.schedules,
          .explanation = fmt::format("it holds as stored, and in {}",
                                     repro::counted(options.schedules, "fresh case"))};
}

// Nothing failed. That means "fixed" only if the runs still reach what the failing one did.
void judge_clean_runs(CaseRecheck& result, const repro::Scenario& scenario) {
  repro::Outcome sum;
  sum.exercise = result.tally.exercise;
  std::ranges::copy_if(scenario.required, std::back_inserter(sum.unmet),
                       [&](Probe probe) { return result.tally.probes[probe] == 0; });
  const std::vector<std::string> reasons =
      repro::reasons_for_vacuity(scenario, sum, result.found.flavour);
  if (!reasons.empty()) {
    result.explanation = reasons.front();
  } else if (!result.found.confirmed) {
    result.explanation = "it passes, but it never did fail on replay";
  } else {
    result.status = Status::fixed;
    result.explanation = fmt::format("it passes as stored, and under {}",
                                     repro::counted(result.schedules, "fresh schedule"));
  }
}

CaseRecheck recheck_scenario(const Case& found, const repro::Scenario& scenario, const Build& build,
                             const RecheckOptions& options) {
  repro::Launcher launcher(build.libexec());
  const repro::LaunchOptions launch{.flavour = found.flavour, .time_limit = hang_limit(found.lane)};
  CaseRecheck result{.found = found};

  const repro::Run as_stored = launcher.launch(scenario, launch);
  count_run(result.tally, as_stored.outcome);
  if (as_stored.outcome.finding) {
    result.status = Status::failing;
    result.explanation = "as stored, it fails with " + signature_in(as_stored);
    result.replay = found.replay_command({}).value_or("");
    return result;
  }

  const repro::Series series =
      launcher.launch_series(scenario, options.seed, options.schedules, launch);
  for (const repro::Outcome& outcome : series.clean) count_run(result.tally, outcome);
  result.schedules = series.clean.size();
  if (!series.failure) {
    judge_clean_runs(result, scenario);
    return result;
  }

  const std::string signature = signature_in(*series.failure);
  repro::save_scenario(found.folder.rechecked(),
                       repro::rescheduled(scenario, options.seed + result.schedules), signature);
  result.status = Status::failing;
  result.explanation = fmt::format("it passes as stored, but fresh schedule {} fails with {}",
                                   result.schedules + 1, signature);
  result.replay = repro::replay_command(found.folder.rechecked().string(), found.flavour);
  return result;
}

CaseRecheck recheck_case(const Case& found, const Build& build, const RecheckOptions& options) {
  options.on_start(found);
  build.require(std::array{lane_to_replay(found)});
  if (found.batch) return recheck_property(found, *found.batch, build, options);
  const std::optional<std::filesystem::path> file = found.scenario();
  if (!file) return {.found = found, .explanation = "it has no input to replay"};
  return recheck_scenario(found, repro::load_scenario(*file).scenario, build, options);
}

}  // namespace

// A variant that never replayed cannot spoil what the others have shown, unless it fails.
Status BugRecheck::status() const {
  Status worst = cases.front().status;
  for (const CaseRecheck& each : cases) {
    if (each.found.confirmed || each.status == Status::failing)
      worst = std::max(worst, each.status);
  }
  return worst;
}

BugRecheck recheck(const Bug& bug, const Build& build, const RecheckOptions& options) {
  BugRecheck result{{recheck_case(bug.clearest, build, options)}};
  for (const Case& variant : bug.variants) {
    result.cases.push_back(recheck_case(variant, build, options));
  }
  return result;
}

repro::Verdict verdict_of(const std::vector<BugRecheck>& bugs) {
  if (bugs.empty()) return repro::Verdict::vacuous;
  switch (std::ranges::max(bugs, {}, &BugRecheck::status).status()) {
    case Status::fixed: return repro::Verdict::pass;
    case Status::failing: return repro::Verdict::fail;
    case Status::vacuous: break;
  }
  return repro::Verdict::vacuous;
}

}  // namespace midden::fuzz
