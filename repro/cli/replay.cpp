#include "repro/cli/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "repro/launch/schedule_search.h"
#include "repro/minimize/timeline.h"
#include "repro/report/report.h"
#include "repro/scenario/limits.h"

namespace midden::repro {
namespace {

Finding unrepeatable(std::uint64_t run, std::uint64_t first_digest, std::uint64_t digest) {
  return {.invariant = "unrepeatable",
          .signature = "unrepeatable",
          .step = std::nullopt,
          .cycle = {},
          .evidence = {fmt::format("run 1 gave digest {}, and run {} gave {}",
                                   print_digest(first_digest), run, print_digest(digest)),
                       "it takes --repeat to see this again"}};
}

// Every fault that can strike a run which made these requests.
std::vector<Fault> possible_faults(const Exercise& exercise) {
  std::vector<Fault> faults;
  for (const auto& [resource, requests] : {std::pair{Resource::pages, exercise.page_requests},
                                           {Resource::scratch, exercise.scratch_requests},
                                           {Resource::tables, exercise.table_requests},
                                           {Resource::threads, exercise.thread_requests}}) {
    for (std::uint32_t nth = 1; nth <= requests; ++nth) {
      faults.push_back({resource, nth, Recurrence::once});
      faults.push_back({resource, nth, Recurrence::onward});
    }
  }
  return faults;
}

bool suffered_a_fault(const Outcome& outcome) {
  return outcome.probes[Probe::page_mapping_failed] + outcome.probes[Probe::scratch_failed] +
             outcome.probes[Probe::helper_refused] >
         0;
}

// "pages-3-once"
std::string label_of(const Fault& fault) {
  std::string words = print_fault(fault).substr(std::string_view("fail ").size());
  std::ranges::replace(words, ' ', '-');
  return words;
}

void add_counts(Outcome& total, const Exercise& exercise, const ProbeCounts& probes) {
  total.exercise += exercise;
  total.probes += probes;
  std::erase_if(total.unmet, [&](Probe probe) { return total.probes[probe] > 0; });
}

}  // namespace

Replay Replayer::replay(ScenarioFile file) {
  const Flavour flavour = flavour_for(file.scenario, options_.flavour);
  Replay replay{
      .file = std::move(file), .flavour = flavour, .outcome = {.judged = options_.judged}};
  replay.outcome.unmet = replay.file.scenario.required;
  if (options_.fail_each) {
    fail_each(replay);
  } else {
    repeat(replay);
    if (!replay.outcome.finding) try_other_schedules(replay);
  }
  add_timeline(replay.outcome, launcher_, replay.culprit(),
               {.flavour = flavour, .time_limit = options_.time_limit});
  progress_.clear();

  for (std::string& reason :
       reasons_for_vacuity(replay.file.scenario, replay.outcome, replay.flavour)) {
    replay.reasons_for_vacuity.push_back(std::move(reason));
  }
  return replay;
}

Outcome Replayer::run_once(Replay& replay, std::string_view text, std::string_view progress) {
  LaunchOptions launch{.flavour = replay.flavour, .time_limit = options_.time_limit};
  if (options_.trace) {
    launch.trace = [&](std::string_view line) {
      fmt::print(options_.json ? stderr : stdout, "{}", line);
    };
  } else {
    progress_.show(fmt::format("{}: {}", replay.file.name, progress));
  }
  Run run = launcher_.launch(text, launch);
  if (replay.runs++ == 0) {
    replay.outcome.digest = run.outcome.digest;
    replay.outcome.reads_digest = run.outcome.reads_digest;
  }
  add_run(replay, run);
  return std::move(run.outcome);
}

void Replayer::add_run(Replay& replay, const Run& run) {
  if (options_.log && !run.log.empty()) {
    progress_.clear();
    fmt::print(stderr, "{}", run.log);
  }
  replay.outcome.finding = run.outcome.finding;
  add_counts(replay.outcome, run.outcome.exercise, run.outcome.probes);
}

void Replayer::repeat(Replay& replay) {
  Outcome& total = replay.outcome;
  while (replay.runs < options_.repeat && !total.finding) {
    const Outcome outcome = run_once(replay, replay.file.text,
                                     fmt::format("run {} of {}", replay.runs + 1, options_.repeat));
    if (runs_on_fibers(replay.flavour) && !outcome.finding && outcome.digest != total.digest) {
      total.finding = unrepeatable(replay.runs, total.digest, outcome.digest);
    }
  }
}

void Replayer::try_other_schedules(Replay& replay) {
  const Scenario& scenario = replay.file.scenario;
  const bool heeds_file = runs_on_fibers(replay.flavour) && !options_.trace;
  const std::uint64_t wanted =
      options_.schedules.value_or(heeds_file ? scenario.wanted_schedules : 0);
  if (wanted == 0) return;
  const auto show = [&](std::uint64_t clean) {
    progress_.show(fmt::format("{}: schedule {} of {}", replay.file.name, clean + 1, wanted));
  };
  const SearchResult search =
      search_schedules(launcher_, scenario,
                       {.schedules = wanted,
                        .seed = options_.seed,
                        .launch = {.flavour = replay.flavour, .time_limit = options_.time_limit},
                        .on_progress = show});
  replay.schedules = search.clean + (search.failure ? 1 : 0);
  replay.runs += replay.schedules;
  add_counts(replay.outcome, search.exercise, search.probes);
  if (!search.failure) return;

  const Run& run = search.failure->run;
  add_run(replay, run);
  keep_variant(replay, search.failure->scenario, fmt::format("schedule-{}", options_.seed),
               fmt::format("under schedule {} of --seed {}", replay.schedules, options_.seed));
}

void Replayer::fail_each(Replay& replay) {
  if (replay.file.scenario.is_soak())
    throw InputError(fmt::format("{}: --fail-each needs fibers, and a soak runs on real threads",
                                 replay.file.name));
  if (replay.file.scenario.faults.size() == max_faults) {
    throw InputError(fmt::format("{}: --fail-each adds a fault, and {} is the limit on faults",
                                 replay.file.name, max_faults));
  }
  const Outcome plain = run_once(replay, replay.file.text, "counting requests");
  if (plain.finding) return;

  const std::vector<Fault> faults = possible_faults(plain.exercise);
  bool any_fired = false;
  for (const Fault& fault : faults) {
    Scenario variant = replay.file.scenario;
    variant.faults.push_back(fault);
    const Outcome outcome =
        run_once(replay, print_scenario(variant),
                 fmt::format("fault {} of {}, {}", replay.runs, faults.size(), print_fault(fault)));
    if (outcome.finding) {
      keep_variant(replay, variant, label_of(fault),
                   fmt::format("with `{}` added", print_fault(fault)));
      return;
    }
    any_fired = any_fired || suffered_a_fault(outcome);
  }
  if (!any_fired) {
    replay.reasons_for_vacuity.emplace_back("no fault fired: there was no request to refuse");
  }
}

void Replayer::keep_variant(Replay& replay, const Scenario& variant, std::string_view label,
                            std::string_view change) const {
  const std::string name =
      fmt::format("{}.{}.scn", std::filesystem::path(replay.file.name).stem().string(), label);
  replay.failed_variant = save_scenario(std::filesystem::path(options_.variant_dir) / name, variant,
                                        fmt::format("{}, {}", replay.file.name, change));
}

}  // namespace midden::repro
