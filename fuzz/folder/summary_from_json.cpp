#include "fuzz/folder/summary_from_json.h"

#include "fuzz/folder/json_file.h"
#include "fuzz/folder/limits.h"

namespace midden::fuzz {
namespace {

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
                    .exercise = repro::exercise_from(counts_at(json, "exercise")),
                    .probes = repro::probes_from(counts_at(json, "probes"))},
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

}  // namespace

repro::Tier judged_from(const Json& json) {
  return repro::tier_named(text_at(json, "judged")).value_or(repro::Tier::midden);
}

RunRecord run_from(const Json& json) {
  RunRecord run{
      .started = text_at(json, "started"),
      .seed = static_cast<std::uint32_t>(number_at(json, "seed", 0, UINT32_MAX).value_or(0)),
      .jobs = count_at(json, "jobs"),
      .judged = judged_from(json),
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
  for (const Case& found : cases_from(json)) run.sightings[found.signature()] = found.count;
  return run;
}

std::vector<Case> cases_from(const Json& json) {
  std::vector<Case> cases;
  for (const Json& each : sightings_in(json)) cases.push_back(case_from(each));
  return cases;
}

Case case_from(const Json& json) {
  Case found{
      .finding = {.invariant = text_at(json, "invariant"),
                  .signature = json.at("signature"),
                  .step = std::nullopt,
                  .cycle = text_at(json, "cycle"),
                  .evidence = json.value("evidence", std::vector<std::string>{})},
      .line = number_at(json, "line", 0, UINT32_MAX),
      .lane = lane_named(text_at(json, "target")).value_or(Lane::midgc),
      .flavour = choice_at<repro::Flavour>(json, "flavour", repro::flavour_names),
      .judged = judged_from(json),
      .memory_limit_bytes = number_at(json, "memory_limit_bytes", min_limit_bytes, max_limit_bytes),
      .found_after = seconds_at(json, "found_after_seconds"),
      .count = count_at(json, "count"),
      .confirmed = json.value("confirmed", false),
      .original_steps = number_at(json, "original_steps"),
      .minimized_steps = number_at(json, "minimized_steps"),
      .shrinks_to = text_at(json, "shrinks_to")};
  repro::read_details(json, found.finding);
  if (const Json batch = json.value("property", Json()); !batch.is_null()) {
    found.batch = {text_at(batch, "name"), count_at(batch, "seed"), count_at(batch, "cases")};
  }
  if (const Json rate = json.value("failure_rate", Json()); !rate.is_null()) {
    const std::uint64_t failures = count_at(rate, "failures");
    found.failure_rate = {failures, std::max(failures, count_at(rate, "schedules")),
                          rate.value("needs_shifted", false)};
  }
  return found;
}

LineCoverage line_coverage_from(const Json& json) {
  LineCoverage coverage{.source = source_from(json)};
  for (const auto& entry : json.at("files").items()) {
    coverage.files[entry.key()] = {count_at(entry.value(), "lines"),
                                   entry.value().at("missed").get<std::set<std::uint32_t>>()};
    if (const FileCoverage& file = coverage.files[entry.key()]; file.missed.size() > file.lines) {
      throw BadValue("a file has more lines missed than it has lines");
    }
  }
  return coverage;
}

}  // namespace midden::fuzz
