#include "fuzz/folder/records.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "fuzz/folder/files.h"
#include "fuzz/folder/json_file.h"
#include "fuzz/folder/summary_from_json.h"
#include "fuzz/folder/summary_json.h"
#include "support/duration.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_name = "midden-campaign";

Agenda agenda_from(const Json& json) {
  Agenda agenda{.scenarios = number_at(json, "scenarios", 1),
                .stop_at_first = json.value("stop_at_first", false),
                .judged = judged_from(json),
                .time_before = seconds_at(json, "seconds_before"),
                .scenarios_before = count_at(json, "scenarios_before")};
  if (const auto seconds =
          number_at(json, "seconds", 0, std::chrono::seconds(max_duration).count())) {
    agenda.time.emplace(*seconds);
  }
  if (!agenda.time && !agenda.scenarios) throw BadValue(R"(it needs "seconds" or "scenarios")");
  for (const Json& name : json.at("targets")) {
    const std::optional<Lane> lane = lane_named(name.get<std::string>());
    if (lane && std::ranges::count(agenda.lanes, *lane) == 0) agenda.lanes.push_back(*lane);
  }
  return agenda;
}

Limits limits_from(const Json& json) {
  return {number_at(json, "jobs", 1, max_jobs),
          number_at(json, "worker_memory_bytes", min_limit_bytes, max_limit_bytes),
          number_at(json, "min_free_disk_bytes", min_limit_bytes, max_limit_bytes)};
}

std::vector<UnfinishedPart> unfinished_parts_from(const Json& json) {
  std::vector<UnfinishedPart> parts;
  for (const Json& part : json.get_ref<const Json::array_t&>()) {
    parts.push_back({text_at(part, "name"), text_at(part, "last_run"), part.value("merged", true)});
  }
  return parts;
}

}  // namespace

void store_manifest(const Folder& folder) {
  store_json(folder.manifest(),
             {{"format", format_name}, {"format_version", folder_format_version}});
}

void store_agenda(const Folder& folder, const Agenda& agenda) {
  Json json{{"targets", Json::array()},
            {"seconds", agenda.time ? Json(agenda.time->count()) : Json()},
            {"scenarios", or_null(agenda.scenarios)},
            {"stop_at_first", agenda.stop_at_first},
            {"judged", name_of(agenda.judged.value_or(repro::Tier::midden))},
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
    json.push_back({{"name", part.name}, {"last_run", part.last_run}, {"merged", part.is_merged}});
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
       {"unexamined", "damaged", "unfinished_parts", "runs", "line_coverage"}) {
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

std::vector<UnfinishedPart> load_unfinished_parts(const Folder& folder) {
  return load_json(folder.unfinished_parts(), unfinished_parts_from)
      .value_or(std::vector<UnfinishedPart>{});
}

std::optional<RunRecord> load_run(const fs::path& record) {
  std::optional<RunRecord> run = load_json(record, run_from);
  if (run) run->name = record.stem();
  return run;
}

std::vector<Case> load_cases_of_run(const Folder& folder, const RunRecord& run) {
  return load_json(folder.run_record(run.name), cases_from).value_or(std::vector<Case>{});
}

std::optional<Case> load_case(const FindingFolder& folder) {
  std::optional<Case> found = load_json(folder.record(), case_from);
  if (found) found->folder = folder;
  return found;
}

std::optional<LineCoverage> load_line_coverage(const Folder& folder) {
  return load_json(folder.line_coverage(), line_coverage_from);
}

std::vector<fs::path> unexamined_deaths(const Folder& folder) {
  std::vector<fs::path> deaths = entries_of(folder.unexamined());
  std::erase_if(deaths, [](const fs::path& remains) {
    return !is_directory(remains) || entries_of(remains).empty();
  });
  return deaths;
}

}  // namespace midden::fuzz
