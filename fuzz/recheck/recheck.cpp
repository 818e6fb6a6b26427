#include "fuzz/recheck/recheck.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/campaign/property_batch.h"
#include "fuzz/folder/limits.h"
#include "repro/launch/diagnosis.h"
#include "repro/launch/schedule_search.h"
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

constexpr std::uint64_t least_schedules = 1000;
// For a race on fibers whose rate is unknown.
constexpr std::uint64_t unmeasured_schedules = 20'000;
// A soak has no schedule to vary, and takes seconds.
constexpr std::uint64_t max_soak_repeats = 5;

constexpr const char* never_replayed = "it passes, but it never did fail on replay";

// A tight limit is kept only for what it may have caused.
repro::Supervision supervision_for(const Case& found) {
  const std::size_t limit = found.memory_limit_bytes.value_or(repro::default_memory_limit_bytes);
  const bool may_be_cause = found.signature() == repro::memory_signature || !found.confirmed;
  return {.memory_limit_bytes =
              may_be_cause ? limit : std::max(limit, repro::default_memory_limit_bytes),
          .judged = found.judged};
}

// A property has no schedule, so it gets fresh cases.
CaseRecheck recheck_property(const Case& found, const PropertyBatch& stored, const Build& build,
                             const RecheckOptions& options) {
  const std::uint64_t cases = options.schedules.value_or(least_schedules);
  for (const PropertyBatch& batch : {stored, {stored.property, options.seed, cases}}) {
    const Verdict verdict = run_batch(batch, build, supervision_for(found));
    if (verdict == Verdict::pass) continue;
    if (verdict == Verdict::vacuous) {
      return {.found = found, .explanation = "the property is gone, or its subject is now rare"};
    }
    return {.found = found,
            .status = Status::failing,
            .explanation = fmt::format("the property fails with seed {}", batch.seed),
            .replay = batch.command()};
  }
  if (!found.confirmed) return {.found = found, .explanation = never_replayed};
  return {
      .found = found,
      .status = Status::fixed,
      .schedules = cases,
      .explanation = fmt::format("it holds as stored, and in {}", counted(cases, "fresh case"))};
}

std::uint64_t schedules_for(const Case& found, const repro::Scenario& scenario,
                            const RecheckOptions& options) {
  if (scenario.is_soak())
    return std::min(options.schedules.value_or(max_soak_repeats), max_soak_repeats);
  if (options.schedules) return *options.schedules;
  if (found.failure_rate && found.failure_rate->failures != 0)
    return std::max(least_schedules, found.failure_rate->schedules_needed());
  const bool is_quick = repro::runs_on_fibers(found.flavour) && found.confirmed;
  return scenario.is_concurrent() && is_quick ? unmeasured_schedules : least_schedules;
}

// Rounded down, and never past what was aimed for.
std::string as_percent(double confidence) {
  return fmt::format("{:g}%",
                     std::floor(std::min(confidence, repro::wanted_confidence) * 1000) / 10);
}

// Says what the clean schedules show, given how often the case failed when it was stored.
void weigh_against(CaseRecheck& result, const repro::FailureRate& rate) {
  result.confidence = rate.confidence_after(result.schedules);
  if (rate.failures == 0) {
    result.status = Status::vacuous;
    result.explanation += fmt::format(", but it also passed {} with the bug there",
                                      counted(rate.schedules, "schedule"));
    return;
  }
  result.explanation += fmt::format("; it failed in {} of {} when stored, so the confidence is {}",
                                    rate.failures, rate.schedules, as_percent(*result.confidence));
  if (rate.needs_shifted) {
    result.explanation +=
        fmt::format(", if its switch points have moved by at most {}", repro::max_preemption_shift);
  }
  if (*result.confidence >= repro::least_confidence) return;
  result.status = Status::vacuous;
  result.explanation += fmt::format(": try --schedules {}", rate.schedules_needed());
}

// Nothing failed. That means "fixed" only if the runs still reach what the failing one did.
void judge_clean_runs(CaseRecheck& result, const repro::Scenario& scenario) {
  repro::Outcome sum;
  sum.exercise = result.tally.exercise;
  sum.judged = result.found.judged;
  std::ranges::copy_if(scenario.required, std::back_inserter(sum.unmet),
                       [&](Probe probe) { return result.tally.probes[probe] == 0; });
  const std::vector<std::string> reasons =
      repro::reasons_for_vacuity(scenario, sum, result.found.flavour);
  if (!reasons.empty()) {
    result.explanation = reasons.front();
  } else if (!result.found.confirmed) {
    result.explanation = never_replayed;
  } else {
    result.status = Status::fixed;
    result.explanation = fmt::format("it passes as stored, and under {}",
                                     counted(result.schedules, "fresh schedule"));
    if (result.found.failure_rate) {
      weigh_against(result, *result.found.failure_rate);
    } else if (scenario.is_concurrent() && !scenario.is_soak()) {
      result.explanation +=
          fmt::format("; its rate is unknown, and a race rarer than 1 in {} may remain",
                      repro::rarest_ruled_out(result.schedules));
    }
  }
}

// Saves the scenario under the schedule that failed, so that it can be replayed.
void judge_failed_schedule(CaseRecheck& result, const repro::Scenario& rescheduled,
                           const std::string& signature) {
  result.status = Status::failing;
  result.explanation = fmt::format("it passes as stored, but fresh schedule {} fails with {}",
                                   result.schedules + 1, signature);
  const std::filesystem::path file = result.found.folder.rechecked();
  try {
    repro::save_scenario(file, rescheduled, signature);
    result.replay = repro::replay_command(file.string(), result.found.flavour, result.found.judged);
  } catch (const std::runtime_error& error) {
    result.explanation += fmt::format(" ({})", error.what());  // the status does not rest on it
  }
}

// `files` are the case's inputs, the smallest first. Each runs as stored, and that one gets the
// other schedules.
CaseRecheck recheck_scenarios(const Case& found, const std::vector<std::filesystem::path>& files,
                              const Build& build, const RecheckOptions& options) {
  if (files.empty()) return {.found = found, .explanation = "it has no input to replay"};
  repro::Launcher launcher(build.libexec(), supervision_for(found));
  const repro::LaunchOptions launch{.flavour = found.flavour, .time_limit = hang_limit(found.lane)};
  CaseRecheck result{.found = found};

  for (const std::filesystem::path& file : files) {
    const repro::Run run = launcher.launch(repro::load_scenario(file).scenario, launch);
    const bool is_smallest = file == files.front();
    if (is_smallest) count_run(result.tally, run.outcome);  // only it can meet its `require` lines
    if (!run.outcome.finding) continue;
    result.status = Status::failing;
    result.explanation =
        fmt::format("{} fails with {}", is_smallest ? "as stored, it" : file.filename().string(),
                    run.signature());
    result.replay = found.command_to_replay(file.string());
    return result;
  }

  const repro::Scenario scenario = repro::load_scenario(files.front()).scenario;
  const std::uint64_t wanted = schedules_for(found, scenario, options);
  const repro::SearchResult search = repro::search_schedules(
      launcher, scenario,
      {.schedules = wanted,
       .seed = options.seed,
       .launch = launch,
       .on_progress = [&](std::uint64_t clean) { options.on_progress(found, clean, wanted); }});
  result.schedules = search.clean;
  result.tally += {.scenarios = search.clean, .exercise = search.exercise, .probes = search.probes};
  if (search.failure) {
    judge_failed_schedule(result, search.failure->scenario, search.failure->run.signature());
  } else {
    judge_clean_runs(result, scenario);
  }
  return result;
}

// A worker may have died while it was saving the file.
bool is_scenario(const std::filesystem::path& file) {
  try {
    repro::load_scenario(file);
    return true;
  } catch (const repro::InputError&) {
    return false;
  }
}

std::vector<std::filesystem::path> inputs_of(const Case& found) {
  std::vector<std::filesystem::path> files;
  if (found.minimized_steps) files.push_back(found.folder.minimized());
  // Minimising may have slipped from one bug to another with the same signature.
  if (found.original_steps) files.push_back(found.folder.original());
  // The schedule that last failed suits the switch points as they were most recently.
  if (!files.empty() && is_scenario(found.folder.rechecked()))
    files.push_back(found.folder.rechecked());
  return files;
}

CaseRecheck recheck_case(const Case& found, const std::vector<std::filesystem::path>& files,
                         const Build& build, const RecheckOptions& options) {
  options.on_progress(found, 0, 0);
  build.require(std::array{lane_to_replay(found)});
  if (found.batch) return recheck_property(found, *found.batch, build, options);
  return recheck_scenarios(found, files, build, options);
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
  BugRecheck result{{recheck_case(bug.clearest, inputs_of(bug.clearest), build, options)}};
  for (const Case& variant : bug.variants) {
    result.cases.push_back(recheck_case(variant, inputs_of(variant), build, options));
  }
  return result;
}

BugRecheck recheck_unexamined(const std::filesystem::path& remains, const Build& build,
                              const RecheckOptions& options) {
  const Death death = read_remains(remains);
  Case found{.folder = {remains},
             .lane = death.lane,
             .flavour = info_of(death.lane).flavour,
             .batch = death.batch,
             .memory_limit_bytes = death.memory_limit_bytes,
             .count = 1};
  found.finding.invariant = found.finding.signature = "unexamined";
  std::vector<std::filesystem::path> files;
  if (const auto input = input_in(remains); input && is_scenario(*input)) files.push_back(*input);
  return {{recheck_case(found, files, build, options)}};
}

Verdict verdict_of(const std::vector<BugRecheck>& bugs) {
  if (bugs.empty()) return Verdict::vacuous;
  switch (std::ranges::max(bugs, {}, &BugRecheck::status).status()) {
    case Status::fixed: return Verdict::pass;
    case Status::failing: return Verdict::fail;
    case Status::vacuous: break;
  }
  return Verdict::vacuous;
}

}  // namespace midden::fuzz
