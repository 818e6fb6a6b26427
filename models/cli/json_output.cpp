// The report for --json. Its keys call a theorem a "claim".

#include "models/cli/output.h"
#include "repro/report/outcome_json.h"
#include "support/json_adapters.h"

namespace midden::models {

MIDDEN_JSON_STRUCT(ScenarioFailure, scenario, reason)

// NOLINTBEGIN(misc-use-anonymous-namespace): argument-dependent lookup must find these.
static void to_json(Json& json, const Trace& trace) { json = describe(trace); }

static void to_json(Json& json, const Replay& replay) {
  json = {{"file", replay.file},
          {"finding", replay.finding ? repro::json_of(*replay.finding) : Json()}};
}

static void to_json(Json& json, const Conformance& conformance) {
  json = {{"verdict", name_of(conformance.verdict())},
          {"scenarios", conformance.scenarios},
          {"steps", conformance.steps},
          {"violations", conformance.violations},
          {"failed_runs", conformance.failed_runs},
          {"too_big", conformance.too_big}};
}
// NOLINTEND(misc-use-anonymous-namespace)

std::string print_report_json(const Report& report) {
  Json json{{"verdict", name_of(report.verdict())},
            {"claims", Json::array()},
            {"broken_variants", Json::array()},
            {"conformance", report.conformance}};
  for (const ModelReport& model : report.models) {
    for (const auto& [theorem, decision, variants, replay] : model.theorems) {
      std::vector<std::string> assumptions = model.assumptions;
      std::ranges::copy(theorem.assumptions, std::back_inserter(assumptions));
      json["claims"].push_back({{"model", model.name},
                                {"name", theorem.name},
                                {"result", name_of(decision.result)},
                                {"statement", theorem.statement},
                                {"assumptions", assumptions},
                                {"reason", decision.reason},
                                {"trace", decision.counterexample},
                                {"scenario", replay}});
      for (const auto& [variant, refutation] : variants) {
        json["broken_variants"].push_back({{"name", variant.name},
                                           {"refuted", refutation.has_value()},
                                           {"claim", theorem.name},
                                           {"mistake", variant.mistake},
                                           {"trace", refutation}});
      }
    }
  }
  return print_json(json) + "\n";
}

}  // namespace midden::models
