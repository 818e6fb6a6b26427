#include "models/cli/output.h"

namespace midden::models {

TestSuite test_suite_of(const Report& report) {
  TestSuite suite{"midden-prove"};
  for (const ModelReport& model : report.models) {
    for (const TheoremReport& each : model.theorems) {
      // JUnit shows this message only for a case that did not pass.
      const std::string message =
          each.decision.result == Result::proved
              ? "no broken variant, or one that was not refuted"
              : fmt::format("{}: {}", name_of(each.decision.result), each.decision.reason);
      suite.cases.push_back(
          {model.name + ": " + each.theorem.name, each.verdict(), message, describe_theorem(each)});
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
