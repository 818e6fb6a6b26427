#include <fmt/format.h>

#include "models/cli/output.h"
#include "repro/report/report.h"
#include "support/junit.h"

namespace midden::models {
namespace {

std::string why_unproved(const TheoremReport& claim) {
  const Decision& decision = claim.decision;
  if (decision.result == Result::proved) return "no broken variant, or one that was not refuted";
  return fmt::format("{}: {}", name_of(decision.result), decision.reason);
}

}  // namespace

TestSuite test_suite_of(const Report& report) {
  TestSuite suite{"midden-prove"};
  for (const ModelReport& model : report.models) {
    for (const TheoremReport& claim : model.claims) {
      suite.cases.push_back({fmt::format("{}: {}", model.name, claim.name), claim.verdict(),
                             why_unproved(claim), describe_claim(claim)});
    }
  }
  if (const std::optional<Conformance>& conformance = report.conformance) {
    const Verdict verdict = conformance->verdict();
    suite.cases.push_back(
        {"conformance", verdict,
         verdict == Verdict::fail ? "a scenario does not conform" : "no object moved",
         describe_report({{}, conformance}, VariantTraces::hidden)});
  }
  return suite;
}

}  // namespace midden::models
