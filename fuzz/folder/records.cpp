#include "fuzz/folder/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "fuzz/folder/claim.h"
#include "fuzz/folder/files.h"
#include "fuzz/folder/summary_json.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_name = "midden-campaign";

void store_json(const fs::path& path, const Json& json) {
  write_atomically(path, repro::print_json(json) + '\n');
}

// Null if there is no such file.
template <class Decode>
auto load_json(const fs::path& path, Decode decode) -> std::optional<decltype(decode(Json()))> {
  const std::optional<std::string> text = read_if_present(path);
  if (!text) return std::nullopt;
  try {
    return decode(Json::parse(*text));
  } catch (const Json::exception& error) {
    throw std::runtime_error(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

template <class T>
std::optional<T> optional_at(const Json& json, const char* key) {
  const Json value = json.value(key, Json());
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

std::uint64_t count_at(const Json& json, const char* key) {
  return json.value(key, std::uint64_t{0});
}

std::string text_at(const Json& json, const char* key) {
  return optional_at<std::string>(json, key).value_or("");
}

Seconds seconds_at(const Json& json, const char* key) { return Seconds(json.value(key, 0.0)); }

// The first enumerator, unless the key holds the name of another.
template <class Enum>
Enum choice_at(const Json& json, const char* key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text_at(json, key));
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

Source source_from(const Json& json) {
  return {text_at(json, "commit"), text_at(json, "uncommitted")};
}

LaneSummary lane_from(const Json& json, Lane lane) {
  const auto cpu = std::chrono::round<std::chrono::nanoseconds>(seconds_at(json, "cpu_seconds"));
  return {.lane = lane,
          .tally = {.scenarios = count_at(json, "scenarios"),
                    .skipped = count_at(json, "skipped_inputs"),
                    .cpu_ns = static_cast<std::uint64_t>(cpu.count()),
                    .properties_held = count_at(json, "properties_held"),
                    .exercise = repro::exercise_from(json.at("exercise")),
                    .probes = repro::probes_from(json.at("probes"))},
          .canary = choice_at<Canary>(json, "canary", canary_names),
          .features = count_at(json, "features")};
}

// Each finding of a run's record, and each variant.
std::vector<Json> sightings_in(const Json& run) {
  std::vector<Json> sightings;
  for (const Json& bug : run.at("findings")) {
    sightings.push_back(bug);
    for (const Json& variant : bug.value("variants", Json::array())) sightings.push_back(variant);
  }
  return sightings;
}

RunRecord run_from(const Json& json) {
  RunRecord run{.started = text_at(json, "started"),
                .seed = json.value("seed", 0U),
                .jobs = count_at(json, "jobs"),
                .source = source_from(json),
                .state = choice_at<State>(json, "state", state_names),
                .elapsed = seconds_at(json, "seconds")};
  for (const Json& target : json.at("targets")) {
    if (const std::optional<Lane> lane = lane_named(text_at(target, "name"))) {
      run.lanes.push_back(lane_from(target, *lane));
    }
  }
  for (const Json& sample : json.value("history", Json::array())) {
    run.history.push_back({seconds_at(sample, "seconds"), count_at(sample, "collections"),
                           count_at(sample, "probes_fired"), count_at(sample, "features")});
  }
  for (const Json& each : sightings_in(json)) {
    run.sightings[text_at(each, "signature")] = count_at(each, "count");
  }
  return run;
}

// The record's paths are for other readers. Here a case's files are always those beside it.
Case case_from(const Json& json) {
  Case found{.finding = {.invariant = text_at(json, "invariant"),
                         .signature = json.at("signature"),
                         .step = std::nullopt,
                         .cycle = text_at(json, "cycle"),
                         .evidence = json.value("evidence", std::vector<std::string>{})},
             .line = optional_at<std::uint32_t>(json, "line"),
             .lane = lane_named(text_at(json, "target")).value_or(Lane::midgc),
             .flavour = choice_at<repro::Flavour>(json, "flavour", repro::flavour_names),
             .memory_limit_bytes = optional_at<std::size_t>(json, "memory_limit_bytes"),
             .found_after = seconds_at(json, "found_after_seconds"),
             .count = count_at(json, "count"),
             .confirmed = json.value("confirmed", false),
             .original_steps = optional_at<std::size_t>(json, "original_steps"),
             .minimized_steps = optional_at<std::size_t>(json, "minimized_steps"),
             .shrinks_to = text_at(json, "shrinks_to")};
  if (const Json batch = json.value("property", Json()); !batch.is_null()) {
    found.batch = {text_at(batch, "name"), count_at(batch, "seed"), count_at(batch, "cases")};
  }
  return found;
}

LineCoverage line_coverage_from(const Json& json) {
  LineCoverage coverage{.source = source_from(json)};
  for (const auto& entry : json.at("files").items()) {
    coverage.files[entry.key()] = {count_at(entry.value(), "lines"),
                                   entry.value().at("missed").get<std::set<std::uint32_t>>()};
  }
  return coverage;
}

Agenda agenda_from(const Json& json) {
  Agenda agenda{.scenarios = optional_at<std::uint64_t>(json, "scenarios"),
                .stop_at_first = json.value("stop_at_first", false),
                .time_before = seconds_at(json, "seconds_before"),
                .scenarios_before = count_at(json, "scenarios_before")};
  if (const auto seconds = optional_at<std::int64_t>(json, "seconds"))
    agenda.time.emplace(*seconds);
  for (const Json& name : json.at("targets")) {
    if (const auto lane = lane_named(name.get<std::string>())) agenda.lanes.push_back(*lane);
  }
  return agenda;
}

Limits limits_from(const Json& json) {
  return {optional_at<std::size_t>(json, "jobs"),
          optional_at<std::size_t>(json, "worker_memory_bytes"),
          optional_at<std::uintmax_t>(json, "min_free_disk_bytes")};
}

std::vector<UnfinishedPart> unfinished_parts_from(const Json& json) {
  std::vector<UnfinishedPart> parts;
  for (const Json& part : json) parts.push_back({text_at(part, "name"), text_at(part, "last_run")});
  return parts;
}

std::vector<RunRecord> load_runs(const Folder& folder) {
  std::vector<RunRecord> runs;
  for (const fs::path& path : entries_of(folder.runs())) {
    if (path.extension() != ".json") continue;
    if (std::optional<RunRecord> run = load_json(path, run_from)) {
      run->name = path.stem();
      runs.push_back(std::move(*run));
    }
  }
  return runs;
}

// A failure that a run saw still counts when its files are gone.
void add_lost_cases(const Folder& folder, const RunRecord& run, std::vector<Case>& cases) {
  const auto is_known = [&](const std::string& signature) {
    return std::ranges::count(cases, signature, &Case::signature) != 0;
  };
  if (std::ranges::all_of(run.sightings, [&](const auto& seen) { return is_known(seen.first); })) {
    return;
  }
  const auto cases_from = [](const Json& json) {
    std::vector<Case> seen;
    for (const Json& each : sightings_in(json)) seen.push_back(case_from(each));
    return seen;
  };
  for (Case lost :
       load_json(folder.run_record(run.name), cases_from).value_or(std::vector<Case>{})) {
    if (is_known(lost.signature())) continue;
    lost.folder = folder.finding(lost.finding.invariant, lost.signature());
    lost.finding.evidence.emplace_back("a run recorded this, but its files in findings/ are lost");
    lost.confirmed = lost.confirmed && lost.batch;  // a property needs no file to replay
    lost.line.reset();
    lost.original_steps.reset();
    lost.minimized_steps.reset();
    cases.push_back(std::move(lost));
  }
}

std::vector<Case> load_cases(const Folder& folder, const std::vector<RunRecord>& runs) {
  std::vector<Case> cases;
  for (const fs::path& path : entries_of(folder.findings())) {
    // One with no record was being stored when the campaign stopped, and is still unexamined.
    std::optional<Case> found = load_json(FindingFolder{path}.record(), case_from);
    if (!found) continue;
    found->folder = {path};
    cases.push_back(std::move(*found));
  }
  for (const RunRecord& run : runs) add_lost_cases(folder, run, cases);
  for (Case& found : cases) {
    // The runs know of sightings on other machines, and the record of those since a checkpoint.
    std::uint64_t in_runs = 0;
    for (const RunRecord& run : runs) {
      if (run.sightings.contains(found.signature())) in_runs += run.sightings.at(found.signature());
    }
    found.count = std::max(found.count, in_runs);
  }
  return cases;
}

State state_of(const Summary& summary) {
  const Folder& folder = summary.folder;
  const std::vector<RunRecord>& runs = summary.runs;
  if (is_claimed(folder)) return State::running;
  // A merged folder has no agenda, and nor has one from the first release.
  const bool cut_short =
      !summary.unfinished_parts.empty() || (!runs.empty() && runs.back().state != State::finished);
  return exists(folder.agenda()) || cut_short ? State::interrupted : State::finished;
}

}  // namespace

void store_manifest(const Folder& folder) {
  store_json(folder.manifest(),
             {{"format", format_name}, {"format_version", folder_format_version}});
}

void store_agenda(const Folder& folder, const Agenda& agenda) {
  Json json{{"targets", Json::array()},
            {"seconds", agenda.time ? Json(agenda.time->count()) : Json()},
            {"scenarios", agenda.scenarios ? Json(*agenda.scenarios) : Json()},
            {"stop_at_first", agenda.stop_at_first},
            {"seconds_before", agenda.time_before.count()},
            {"scenarios_before", agenda.scenarios_before}};
  for (const Lane lane : agenda.lanes) json["targets"].push_back(name_of(lane));
  store_json(folder.agenda(), json);
}

void store_limits(const Folder& folder, const Limits& limits) {
  Json json = Json::object();
  if (limits.jobs) json["jobs"] = *limits.jobs;
  if (limits.worker_memory_bytes) json["worker_memory_bytes"] = *limits.worker_memory_bytes;
  if (limits.min_free_disk_bytes) json["min_free_disk_bytes"] = *limits.min_free_disk_bytes;
  store_json(folder.limits(), json);
}

void store_unfinished_parts(const Folder& folder, const std::vector<UnfinishedPart>& parts) {
  if (parts.empty()) {
    remove(folder.unfinished_parts());
    return;
  }
  Json json = Json::array();
  for (const UnfinishedPart& part : parts) {
    json.push_back({{"name", part.name}, {"last_run", part.last_run}});
  }
  store_json(folder.unfinished_parts(), json);
}

void store_run(const Folder& folder, const RunRecord& run, const std::vector<Case>& cases) {
  Summary alone{.folder = folder, .state = run.state, .runs = {run}};
  for (const Case& found : cases) {
    if (!run.sightings.contains(found.signature())) continue;
    alone.cases.emplace_back(found).count = run.sightings.at(found.signature());
  }
  Json json = json_of(alone, folder.path());
  for (const char* const of_the_folder :
       {"unexamined", "unfinished_parts", "runs", "line_coverage"}) {
    json.erase(of_the_folder);
  }
  created(folder.runs());
  store_json(folder.run_record(run.name), json);
}

void store_case(const Folder& folder, const Case& found) {
  created(found.folder.path);
  store_json(found.folder.record(), json_of(found, folder.path()));
}

void store_line_coverage(const Folder& folder, const LineCoverage& coverage) {
  store_json(folder.line_coverage(), json_of(coverage));
}

void check_manifest(const Folder& folder) {
  const std::optional<std::uint64_t> version = load_json(folder.manifest(), [](const Json& json) {
    return text_at(json, "format") == format_name ? count_at(json, "format_version") : 0;
  });
  if (version.value_or(0) == 0) {
    throw std::runtime_error(
        fmt::format("{} is not a campaign's folder: {}", folder.path().string(),
                    version ? "its campaign.json is of another kind" : "it has no campaign.json"));
  }
  if (version > folder_format_version) {
    throw std::runtime_error(
        fmt::format("{} has format version {}, and this midden-fuzz reads only up to {}",
                    folder.path().string(), version.value_or(0), folder_format_version));
  }
}

std::optional<Agenda> load_agenda(const Folder& folder) {
  return load_json(folder.agenda(), agenda_from);
}

Limits load_limits(const Folder& folder) {
  return load_json(folder.limits(), limits_from).value_or(Limits{});
}

Summary load_summary(const Folder& folder) {
  check_manifest(folder);
  // An input leaves the unexamined only once its case is stored, so in this order none is missed.
  Summary summary{.folder = folder, .unexamined = unexamined_deaths(folder).size()};
  summary.runs = load_runs(folder);
  summary.cases = load_cases(folder, summary.runs);
  summary.line_coverage = load_json(folder.line_coverage(), line_coverage_from);
  summary.unfinished_parts = load_json(folder.unfinished_parts(), unfinished_parts_from)
                                 .value_or(std::vector<UnfinishedPart>{});
  summary.state = state_of(summary);
  for (RunRecord& run : summary.runs) {
    const bool is_live = summary.state == State::running && &run == &summary.runs.back();
    if (run.state == State::running && !is_live) run.state = State::interrupted;
  }
  return summary;
}

std::vector<fs::path> unexamined_deaths(const Folder& folder) {
  std::vector<fs::path> deaths = entries_of(folder.unexamined());
  std::erase_if(deaths, [](const fs::path& remains) { return entries_of(remains).empty(); });
  return deaths;
}

}  // namespace midden::fuzz
