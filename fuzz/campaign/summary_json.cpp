#include "fuzz/campaign/summary_json.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "repro/report/outcome_json.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using repro::Json;

constexpr auto state_names =
    std::to_array<std::string_view>({"running", "finished", "interrupted"});

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json number_or_null(std::optional<std::size_t> number) { return number ? Json(*number) : Json(); }

Json json_of(const Tally& tally) {
  return {{"scenarios", tally.scenarios},
          {"collections", tally.exercise.collections()},
          {"skipped_inputs", tally.skipped},
          {"cpu_seconds", to_milliseconds(tally.cpu_seconds())},
          {"collections_per_core_second", std::llround(tally.collections_per_core_second())},
          {"exercise", repro::json_of(tally.exercise)},
          {"probes", repro::json_of(tally.probes)}};
}

Json json_of(const TargetSummary& target) {
  Json json{{"name", name_of(target.target)}, {"vacuous", target.shortfall().has_value()}};
  json.update(json_of(target.tally));
  return json;
}

// Files are named relative to `base`, or as they are if it is empty.
Json json_of(const Bug& bug, const fs::path& base) {
  const auto file = [&](const fs::path& path, bool exists) {
    return exists ? Json((base.empty() ? path : path.lexically_relative(base)).string()) : Json();
  };
  return {{"signature", bug.finding.signature},
          {"invariant", bug.finding.invariant},
          {"evidence", bug.finding.evidence},
          {"target", name_of(bug.target)},
          {"found_after_seconds", to_milliseconds(bug.found_after.count())},
          {"count", bug.count},
          {"confirmed", bug.confirmed},
          {"original", file(bug.folder.original(), bug.original_steps.has_value())},
          {"original_steps", number_or_null(bug.original_steps)},
          {"minimized", file(bug.folder.minimized(), bug.minimized_steps.has_value())},
          {"minimized_steps", number_or_null(bug.minimized_steps)},
          {"log", file(bug.folder.log(), true)}};
}

Json json_of(const Summary& summary, const fs::path& base) {
  Json json{{"verdict", repro::name_of(summary.verdict())},
            {"state", state_names[static_cast<std::size_t>(summary.state)]},
            {"started", summary.started},
            {"seconds", to_milliseconds(summary.elapsed.count())},
            {"seed", summary.seed},
            {"jobs", summary.jobs},
            {"findings", Json::array()}};
  for (const Bug& bug : summary.bugs) json["findings"].push_back(json_of(bug, base));
  json.update(json_of(summary.total()));
  for (const TargetSummary& target : summary.targets) json["targets"].push_back(json_of(target));
  return json;
}

}  // namespace

std::string print_summary_json(const Summary& summary) {
  Json json = json_of(summary, {});
  json["folder"] = summary.folder.string();
  return repro::print_json(json);
}

std::string print_run_record(const Summary& summary) {
  return repro::print_json(json_of(summary, summary.folder));
}

std::string print_finding_record(const Bug& bug, const Folder& folder) {
  return repro::print_json(json_of(bug, folder.path()));
}

}  // namespace midden::fuzz
