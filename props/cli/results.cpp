#include "props/cli/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "support/junit.h"

namespace midden::props {

void Results::add(const TestOutcome& outcome) {
  const auto sum = std::ranges::find(tests, outcome.name, &TestOutcome::name);
  if (sum == tests.end()) return tests.push_back(outcome);
  sum->cases += outcome.cases;
  for (const auto& [subject, cases] : outcome.subjects) sum->subjects[subject] += cases;
  if (worse_of(sum->verdict, outcome.verdict) == sum->verdict) return;
  sum->verdict = outcome.verdict;
  sum->explanation = outcome.explanation;
  sum->scenario = outcome.scenario;
}

Verdict Results::verdict() const {
  Verdict worst = tests.empty() ? Verdict::vacuous : Verdict::pass;
  for (const TestOutcome& test : tests) worst = worse_of(worst, test.verdict);
  return worst;
}

std::string describe_results(const Results& results) {
  const std::string_view verdict = name_of(results.verdict());
  if (results.rounds == 1) return fmt::format("{}, with seed {}\n", verdict, results.seed);
  return fmt::format("{}, with seeds {} to {}\n", verdict, results.seed,
                     results.seed + results.rounds - 1);
}

std::string print_results_json(const Results& results) {
  Json properties = Json::array();
  for (const TestOutcome& test : results.tests) {
    if (!test.is_property) continue;
    properties.push_back({{"name", test.name.substr(test.name.find('.') + 1)},
                          {"verdict", name_of(test.verdict)},
                          {"cases", test.cases},
                          {"subjects", test.subjects}});
    if (!test.scenario.empty()) properties.back()["scenario"] = test.scenario;
  }
  return print_json({{"verdict", name_of(results.verdict())},
                     {"seed", results.seed},
                     {"rounds", results.rounds},
                     {"properties", properties}}) +
         '\n';
}

TestSuite test_suite_of(const Results& results) {
  TestSuite suite{
      "midden-props",
      {{"seed", std::to_string(results.seed)}, {"rounds", std::to_string(results.rounds)}}};
  for (const TestOutcome& test : results.tests) {
    suite.cases.push_back(
        {test.name, test.verdict, std::string(name_of(test.verdict)), test.explanation});
  }
  if (suite.cases.empty()) {
    suite.cases.push_back({"properties", Verdict::vacuous, "none was selected"});
  }
  return suite;
}

}  // namespace midden::props
