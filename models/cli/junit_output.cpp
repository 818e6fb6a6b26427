#include <fmt/format.h>

#include "models/cli/output.h"
#include "repro/report/report.h"
#include "repro/report/test_result.h"

namespace midden::models {
namespace {

std::string why_unproved(const ClaimReport& claim) {
  const Decision& decision = claim.decision;
  if (decision.result == Result::proved) return "no broken variant, or one that was not refuted";
  return fmt::format("{}: {}", name_of(decision.result), decision.reason);
}

}  // namespace

support::TestSuite test_suite_of(const Report& report) {
  support::TestSuite suite{"midden-prove"};
  for (const ModelReport& model : report.models) {
    for (const ClaimReport& claim : model.claims) {
      suite.cases.push_back({fmt::format("{}: {}", model.name, claim.name),
                             repro::test_result_of(claim.verdict()), why_unproved(claim),
                             describe_claim(claim)});
    }
  }
  if (const std::optional<Conformance>& conformance = report.conformance) {
    const repro::Verdict verdict = conformance->verdict();
    suite.cases.push_back(
        {"conformance", repro::test_result_of(verdict),
         verdict == repro::Verdict::fail ? "a scenario does not conform" : "no object moved",
         describe_report({{}, conformance}, VariantTraces::hidden)});
  }
  return suite;
}

}  // namespace midden::models
