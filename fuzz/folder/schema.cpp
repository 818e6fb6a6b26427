#include "fuzz/folder/schema.h"

namespace midden::fuzz {

Json json_of(Case found, const std::filesystem::path& base) {
  JsonMapping io;
  map_keys(io, found, base);
  return io.json;
}

// A summary starts with the keys of its last run. Those that apply to all runs are then replaced.
Json json_of(const Summary& summary, const std::filesystem::path& base) {
  RunRecord overall = summary.runs.empty() ? RunRecord{} : summary.runs.back();
  if (!summary.runs.empty()) overall.started = summary.runs.front().started;
  overall.state = summary.state;
  overall.judged = summary.judged();
  overall.elapsed = summary.elapsed();
  Tally total = summary.total();

  JsonMapping io{.json = {{"verdict", name_of(summary.verdict())}}};
  Json& json = io.json;
  map_keys(io, overall);
  json["findings"] = Json::array();
  for (const Bug& bug : group_into_bugs(summary.cases)) {
    Json& finding = json["findings"].emplace_back(json_of(bug.primary(), base));
    finding["variants"] = Json::array();
    for (const Case& variant : bug.variants()) finding["variants"] += json_of(variant, base);
  }
  json["unexamined"] = summary.unexamined;
  json["damaged"] = summary.damage;
  json["unfinished_parts"] = Json::array();
  for (const UnfinishedPart& part : summary.unfinished_parts) json["unfinished_parts"] += part.name;
  map_keys(io, total);
  json["targets"] = summary.lanes();
  json["runs"] = summary.runs;
  json["history"] = summary.history();
  json["line_coverage"] = summary.line_coverage;
  return json;
}

}  // namespace midden::fuzz
