#include "fuzz/campaign/triage.h"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/campaign/console.h"
#include "fuzz/campaign/plainest_form.h"
#include "fuzz/campaign/property_batch.h"
#include "fuzz/folder/records.h"
#include "fuzz/report/text.h"
#include "fuzz/worker/harness.h"
#include "repro/launch/diagnosis.h"
#include "repro/minimize/guard.h"
#include "repro/minimize/timeline.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

using repro::Flavour;

constexpr std::chrono::minutes minimize_limit{2};

std::optional<repro::ScenarioFile> input_of(const Death& death) {
  if (!death.input) return std::nullopt;
  try {
    return repro::scenario_from_text(FindingFolder{}.original(), *death.input);
  } catch (const repro::InputError&) {
    return std::nullopt;
  }
}

repro::Finding finding_signed(std::string signature, std::vector<std::string> evidence = {}) {
  std::string invariant = signature.substr(0, signature.find(' '));
  return {std::move(invariant), std::move(signature), {}, {}, std::move(evidence), std::nullopt};
}

// For a failure that cannot be replayed, the worker's own words are all there is.
repro::Finding finding_in(std::string_view log, const Death& death) {
  if (const std::size_t prefix = log.find(signature_prefix); prefix != std::string_view::npos) {
    const std::string_view rest = log.substr(prefix + signature_prefix.size());
    return finding_signed(std::string(rest.substr(0, rest.find('\n'))));
  }
  if (death.hung) return repro::diagnose_hang(log, hang_limit(death.lane));
  if (death.batch) {
    if (std::vector<std::string> complaint = complaint_in(log);
        !complaint.empty() || !death.status) {
      return finding_signed("property " + death.batch->property, std::move(complaint));
    }
  }
  if (death.status) return repro::diagnose_crash(log, *death.status);
  return finding_signed("unexplained", {"the campaign was killed before it read the worker's log"});
}

repro::LaunchOptions options_to_replay(const Case& found) {
  return {.flavour = found.flavour,
          .time_limit = hang_limit(found.lane),
          .drawn_cycle = repro::last_cycle};
}

std::optional<repro::Run> if_failed(repro::Run run) {
  return run.outcome.finding ? std::optional(std::move(run)) : std::nullopt;
}

bool was_stopped(const repro::Run& run) {
  return run.signature() == repro::hang_signature || run.signature() == repro::memory_signature;
}

bool is_more_telling(const Case& fresh, const Case& unconfirmed) {
  return fresh.confirmed || (fresh.original_steps && !unconfirmed.original_steps);
}

bool awaits_minimizing(const Case& found) {
  return found.confirmed && !found.batch && found.original_steps && found.shrinks_to.empty();
}

}  // namespace

const Case* Triage::examine(const Death& death, Seconds elapsed) {
  std::optional<Failure> failure = diagnose(death);
  if (!failure) return nullptr;
  Case& fresh = failure->found;
  auto known = std::ranges::find(cases_, fresh.signature(), &Case::signature);
  const bool is_new = known == cases_.end();
  fresh.folder =
      is_new ? site_.folder.finding(fresh.finding.invariant, fresh.signature()) : known->folder;
  fresh.found_after = is_new ? elapsed : known->found_after;
  fresh.count = is_new ? 1 : known->count + 1;

  // An input that replays is worth more than an earlier one that did not, and any is more than
  // none.
  if (is_new || (!known->confirmed && is_more_telling(fresh, *known))) {
    created(fresh.folder.path);
    if (fresh.original_steps) write_atomically(fresh.folder.original(), death.input.value_or(""));
    store(*failure);
    if (is_new) known = cases_.emplace(known);
    *known = fresh;
  } else {
    known->count = fresh.count;
    store_case(site_.folder, *known);
  }
  remove_all(death.remains);
  return &*known;
}

std::optional<Triage::Failure> Triage::diagnose(const Death& death) {
  Case found{.lane = death.lane,
             .flavour = info_of(death.lane).flavour,
             .judged = site_.supervision.judged,
             .memory_limit_bytes =
                 death.memory_limit_bytes.value_or(site_.supervision.memory_limit_bytes)};
  const std::optional<repro::ScenarioFile> file = input_of(death);
  if (!file && death.trouble) return std::nullopt;
  if (!file) return diagnose_unreplayable(death, found);
  found.original_steps = repro::step_count(file->scenario);

  // The signal may have cut short a hang, or have been the OOM killer's answer to a runaway.
  const std::optional<repro::Run> replay =
      death.trouble ? replay_once(*file, found) : provoke(*file, found);
  if (!replay && death.trouble) return std::nullopt;
  if (std::optional<Failure> failure = failure_on_fibers(*file, found)) return failure;
  return replay ? failure_in(*replay, *file, found) : diagnose_unreplayable(death, found);
}

// What fails on fibers too repeats exactly there, is better explained, and gets the signature that
// the other lanes give it. But it may well be too big to finish in time.
std::optional<Triage::Failure> Triage::failure_on_fibers(const repro::ScenarioFile& file,
                                                         Case found) {
  if (found.flavour == Flavour::checked || file.scenario.is_soak()) return std::nullopt;
  found.flavour = Flavour::checked;
  try {
    const std::optional<repro::Run> run = provoke(file, found);
    if (!run || was_stopped(*run)) return std::nullopt;
    return failure_in(*run, file, found);
  } catch (const EnvironmentError&) {
    return std::nullopt;  // the lane itself does not need ASan
  }
}

Triage::Failure Triage::diagnose_unreplayable(const Death& death, Case found) {
  std::string log = symbolizer_.symbolize(death.log, site_.build.worker(death.lane));
  found.finding = finding_in(log, death);
  found.batch = death.batch;
  found.confirmed = death.batch && fails_again(*death.batch);
  return {.found = std::move(found), .log = std::move(log)};
}

std::optional<repro::Run> Triage::provoke(const repro::ScenarioFile& file, const Case& found) {
  return if_failed(launcher_.provoke(file, options_to_replay(found)));
}

std::optional<repro::Run> Triage::replay_once(const repro::ScenarioFile& file, const Case& found) {
  return if_failed(launcher_.launch(file.text, options_to_replay(found)));
}

bool Triage::fails_again(const PropertyBatch& batch) const {
  return run_batch(batch, site_.build, site_.supervision) == Verdict::fail;
}

void Triage::minimize_cases(const OnProgress& on_progress) {
  for (Case& found : cases_) {
    if (!awaits_minimizing(found) || !tried_to_minimize_.insert(found.signature()).second) continue;
    try {
      minimize(found, on_progress);
    } catch (const EnvironmentError& error) {
      // The case is stored, so the verdict does not rest on this.
      warn({{fmt::format("could not minimise {}: {}", found.signature(), error.what())}});
    }
  }
}

void Triage::minimize(Case& found, const OnProgress& on_progress) {
  const repro::ScenarioFile input = repro::load_scenario(found.scenario().value_or(""));
  const std::optional<repro::Run> replay = provoke(input, found);
  if (!replay || replay->signature() != found.signature()) {
    // A race may show when it is next seen. Or another build found this, and it is no more.
    if (!repro::runs_on_fibers(found.flavour)) tried_to_minimize_.erase(found.signature());
    return;
  }

  const repro::MinimizeOptions options{
      .flavour = found.flavour,
      .time_limit = hang_limit(found.lane),
      .deadline = Clock::now() + minimize_limit,
      .on_progress = [&](const repro::MinimizeProgress& now) { on_progress(found, now); }};
  repro::Minimized small = repro::minimize(launcher_, input.scenario, *replay, options);
  found.failure_rate = repro::make_guard(launcher_, small, options);
  const repro::ScenarioFile file = repro::scenario_from_text(
      FindingFolder{}.minimized(),
      fmt::format("# {}\n{}", found.signature(), repro::print_scenario(small.scenario)));

  repro::add_timeline(small.run.outcome, launcher_, file,
                      {.flavour = found.flavour, .time_limit = options.time_limit});
  // The minimiser's runs draw nothing.
  Failure failure = failure_in(small.run, file, found);
  failure.heap_graph = provoke(file, found).value_or(*replay).heap_graph;
  failure.found.minimized_steps = repro::step_count(small.scenario);
  write_atomically(found.folder.minimized(), file.text);
  store(failure);
  found = failure.found;

  found.shrinks_to = plainest_signature(launcher_, small, options);
  store_case(site_.folder, found);
}

Triage::Failure Triage::failure_in(const repro::Run& run, const repro::ScenarioFile& file,
                                   Case found) {
  found.finding = run.outcome.finding.value_or(found.finding);
  found.judged = run.outcome.judged;
  found.line = repro::line_of(file, found.finding);
  found.confirmed = true;
  std::string log = repro::describe_run(file, run.outcome, found.flavour) + run.log;
  return {std::move(found), std::move(log), run.heap_graph};
}

// The record goes last: it is what makes a case of the files.
void Triage::store(const Failure& failure) const {
  const FindingFolder& folder = failure.found.folder;
  write_atomically(folder.log(), abridged(failure.log, max_log_bytes));
  if (!failure.heap_graph.empty()) write_atomically(folder.heap_graph(), failure.heap_graph);
  store_case(site_.folder, failure.found);
}

}  // namespace midden::fuzz
