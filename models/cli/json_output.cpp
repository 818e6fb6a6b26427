#include <nlohmann/json.hpp>

#include "models/cli/output.h"
#include "repro/report/outcome_json.h"
#include "repro/report/report.h"

namespace midden::models {
namespace {

Json report_json(const Replay& replay) {
  return {{"file", replay.file.string()},
          {"finding", replay.finding ? repro::json_of(*replay.finding) : Json()}};
}

Json report_json(const ModelReport& model, const TheoremReport& claim) {
  std::vector<std::string> assumptions = model.assumptions;
  assumptions.insert(assumptions.end(), claim.assumptions.begin(), claim.assumptions.end());
  const std::optional<Counterexample>& found = claim.decision.counterexample;
  return {{"model", model.name},
          {"name", claim.name},
          {"result", name_of(claim.decision.result)},
          {"statement", claim.statement},
          {"assumptions", assumptions},
          {"reason", claim.decision.reason},
          {"trace", found ? Json(describe(found->trace)) : Json()},
          {"scenario", claim.replay ? report_json(*claim.replay) : Json()}};
}

Json report_json(const TheoremReport& claim, const VariantReport& variant) {
  return {{"name", variant.name},
          {"refuted", variant.refutation.has_value()},
          {"claim", claim.name},
          {"mistake", variant.mistake},
          {"trace", variant.refutation ? Json(describe(*variant.refutation)) : Json()}};
}

Json report_json(const std::vector<ScenarioFailure>& failures) {
  Json json = Json::array();
  for (const auto& [scenario, reason] : failures) {
    json.push_back({{"scenario", scenario}, {"reason", reason}});
  }
  return json;
}

Json report_json(const Conformance& conformance) {
  Json steps;
  for (std::size_t index = 0; index != step_count; ++index) {
    steps[name_of(static_cast<Step>(index))] = conformance.steps.at(index);
  }
  return {{"verdict", name_of(conformance.verdict())},
          {"scenarios", conformance.scenarios},
          {"steps", steps},
          {"violations", report_json(conformance.violations)},
          {"failed_runs", report_json(conformance.failed_runs)},
          {"too_big", conformance.too_big}};
}

}  // namespace

std::string print_report_json(const Report& report) {
  Json claims = Json::array();
  Json variants = Json::array();
  for (const ModelReport& model : report.models) {
    for (const TheoremReport& claim : model.claims) {
      claims.push_back(report_json(model, claim));
      for (const VariantReport& variant : claim.variants)
        variants.push_back(report_json(claim, variant));
    }
  }
  return print_json(
             {{"verdict", name_of(report.verdict())},
              {"claims", claims},
              {"broken_variants", variants},
              {"conformance", report.conformance ? report_json(*report.conformance) : Json()}}) +
         "\n";
}

}  // namespace midden::models
