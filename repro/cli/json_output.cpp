#include "repro/cli/json_output.h"

#include <nlohmann/json.hpp>

#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "repro/scenario/limits.h"

namespace midden::repro {
namespace {

Json finding_json(const ScenarioFile& file, const Outcome& outcome, Flavour flavour) {
  if (!outcome.finding) return nullptr;
  Json json = json_of(*outcome.finding);
  const auto line = line_of(file, *outcome.finding);
  json["file"] = file.name;
  json["line"] = line ? Json(*line) : Json();
  json["replay"] = replay_command(file.name, flavour, outcome.judged);
  return json;
}

Json file_json(const Replay& replay) {
  Json json = {{"file", replay.file.name}, {"flavour", name_of(replay.flavour)}};
  json.update(json_of(replay.outcome));
  json["verdict"] = name_of(replay.verdict());
  json["finding"] = finding_json(replay.culprit(), replay.outcome, replay.flavour);
  json["reasons"] = replay.reasons_for_vacuity;
  json["runs"] = replay.runs;
  json["schedules"] = replay.schedules;
  return json;
}

}  // namespace

std::string replay_json(Verdict verdict, std::span<const Replay> replays, Flavour flavour) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  Outcome total;
  Json files = Json::array();
  for (const Replay& replay : replays) {
    total.digest = total.digest * odd_multiplier + replay.outcome.digest;  // of one file, its own
    total.exercise += replay.outcome.exercise;
    total.probes += replay.outcome.probes;
    files.push_back(file_json(replay));
  }
  return print_json({{"verdict", name_of(verdict)},
                     {"flavour", name_of(flavour)},
                     {"digest", print_digest(total.digest)},
                     {"exercise", json_of(total.exercise)},
                     {"probes", json_of(total.probes)},
                     {"files", files}});
}

std::string minimize_json(const ScenarioFile& input, const ScenarioFile& output,
                          const Minimized& result, Flavour flavour) {
  return print_json({{"verdict", name_of(Verdict::pass)},
                     {"flavour", name_of(flavour)},
                     {"file", input.name},
                     {"out", output.name},
                     {"steps_before", step_count(input.scenario)},
                     {"steps_after", step_count(output.scenario)},
                     {"runs", result.runs},
                     {"finding", finding_json(output, result.run.outcome, flavour)}});
}

std::string graph_json(const ScenarioFile& file, const std::string& out, const Run& run,
                       Flavour flavour) {
  return print_json({{"verdict", name_of(Verdict::pass)},
                     {"flavour", name_of(flavour)},
                     {"file", file.name},
                     {"out", out.empty() ? Json() : Json(out)},
                     {"dot", run.heap_graph},
                     {"finding", finding_json(file, run.outcome, flavour)}});
}

std::string vacuous_json(const ScenarioFile& input, std::string_view reason, Flavour flavour) {
  return print_json({{"verdict", name_of(Verdict::vacuous)},
                     {"flavour", name_of(flavour)},
                     {"file", input.name},
                     {"reasons", Json::array({reason})}});
}

}  // namespace midden::repro
