#include "fuzz/folder/summary_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "fuzz/folder/json_file.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

double rounded_seconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json source_json(const Source& source) {
  return {{"commit", or_null(source.commit)}, {"uncommitted", or_null(source.uncommitted)}};
}

Json lane_json(const LaneSummary& lane) {
  Json json{{"name", name_of(lane.lane)},
            {"vacuous", lane.shortfall().has_value()},
            {"shortfall", or_null(lane.shortfall())},
            {"canary", name_of(lane.canary)},
            {"features", lane.features}};
  json.update(json_of(lane.tally));
  return json;
}

Json run_json(const RunRecord& run) {
  Json json{{"state", name_of(run.state)},
            {"started", run.started},
            {"seconds", rounded_seconds(run.elapsed.count())},
            {"seed", run.seed},
            {"jobs", run.jobs},
            {"judged", name_of(run.judged)}};
  json.update(source_json(run.source));
  return json;
}

Json sample_json(const Sample& sample) {
  return {{"seconds", rounded_seconds(sample.at.count())},
          {"collections", sample.collections},
          {"probes_fired", sample.probes_fired},
          {"features", sample.features}};
}

template <class Items, class ToJson>
Json array_of(const Items& items, ToJson to_json) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(to_json(item));
  return array;
}

Json bug_json(const Bug& bug, const fs::path& base) {
  Json json = json_of(bug.clearest, base);
  json["variants"] =
      array_of(bug.variants, [&](const Case& other) { return json_of(other, base); });
  return json;
}

}  // namespace

Json json_of(const Tally& tally) {
  return {{"scenarios", tally.scenarios},
          {"collections", tally.exercise.collections()},
          {"skipped_inputs", tally.skipped},
          {"properties_held", tally.properties_held},
          {"cpu_seconds", rounded_seconds(tally.cpu_seconds())},
          {"collections_per_core_second", std::llround(tally.collections_per_core_second())},
          {"exercise", repro::json_of(tally.exercise)},
          {"probes", repro::json_of(tally.probes)}};
}

Json json_of(const Case& found, const fs::path& base) {
  const auto file = [&](const fs::path& path) { return Json(name_from(base, path)); };
  Json batch;
  if (found.batch) {
    batch = {{"name", found.batch->property},
             {"seed", found.batch->seed},
             {"cases", found.batch->cases}};
  }
  Json rate;
  if (found.failure_rate) {
    rate = {{"failures", found.failure_rate->failures},
            {"schedules", found.failure_rate->schedules},
            {"needs_shifted", found.failure_rate->needs_shifted}};
  }
  Json json{{"name", found.folder.path.filename()},
            {"signature", found.signature()},
            {"invariant", found.finding.invariant},
            {"evidence", found.finding.evidence},
            {"cycle", found.finding.cycle},
            {"line", or_null(found.line)},
            {"target", name_of(found.lane)},
            {"flavour", name_of(found.flavour)},
            {"judged", name_of(found.judged)},
            {"property", batch},
            {"memory_limit_bytes", or_null(found.memory_limit_bytes)},
            {"found_after_seconds", rounded_seconds(found.found_after.count())},
            {"count", found.count},
            {"confirmed", found.confirmed},
            {"failure_rate", rate},
            {"original", found.original_steps ? file(found.folder.original()) : Json()},
            {"original_steps", or_null(found.original_steps)},
            {"minimized", found.minimized_steps ? file(found.folder.minimized()) : Json()},
            {"minimized_steps", or_null(found.minimized_steps)},
            {"shrinks_to", or_null(found.shrinks_to)},
            {"log", file(found.folder.log())},
            {"replay", or_null(found.replay_command(base))}};
  json.update(repro::details_json(found.finding));
  return json;
}

Json json_of(const LineCoverage& coverage) {
  Json json = source_json(coverage.source);
  json["lines"] = coverage.lines();
  json["covered"] = coverage.covered();
  const LineCoverage proper = coverage.of_collector_proper();
  json["collector_proper"] = {{"lines", proper.lines()}, {"covered", proper.covered()}};
  json["files"] = Json::object();
  for (const auto& [name, file] : coverage.files) {
    json["files"][name] = {{"lines", file.lines}, {"missed", file.missed}};
  }
  return json;
}

Json json_of(const Summary& summary, const fs::path& base) {
  Json json{{"verdict", name_of(summary.verdict())}};
  json.update(run_json(summary.runs.empty() ? RunRecord{} : summary.runs.back()));
  json["state"] = name_of(summary.state);
  json["judged"] = name_of(summary.judged());
  if (!summary.runs.empty()) json["started"] = summary.runs.front().started;
  json["seconds"] = rounded_seconds(summary.elapsed().count());
  json["findings"] =
      array_of(group_into_bugs(summary.cases), [&](const Bug& bug) { return bug_json(bug, base); });
  json["unexamined"] = summary.unexamined;
  json["damaged"] = summary.damage;
  json["unfinished_parts"] =
      array_of(summary.unfinished_parts, [](const UnfinishedPart& part) { return part.name; });
  json.update(json_of(summary.total()));
  json["targets"] = array_of(summary.lanes(), lane_json);
  json["runs"] = array_of(summary.runs, run_json);
  json["history"] = array_of(summary.history(), sample_json);
  json["line_coverage"] = summary.line_coverage ? json_of(*summary.line_coverage) : Json();
  return json;
}

}  // namespace midden::fuzz
