#include "props/cli/results.h"

namespace midden::props {

void Results::add(const std::string& name, const TestResult& result) {
  const auto [entry, is_new] = tests.insert({name, result});
  if (is_new) return;
  TestResult& sum = entry->second;
  sum.cases += result.cases;
  for (const auto& [subject, cases] : result.subjects) sum.subjects[subject] += cases;
  if (worse_of(sum.verdict, result.verdict) == sum.verdict) return;
  sum.verdict = result.verdict;
  sum.explanation = result.explanation;
  sum.scenario = result.scenario;
}

Verdict Results::verdict() const {
  Verdict worst = tests.empty() ? Verdict::vacuous : Verdict::pass;
  for (const auto& [name, test] : tests) worst = worse_of(worst, test.verdict);
  return worst;
}

std::string Results::as_text() const {
  if (rounds == 1) return fmt::format("{}, with seed {}", name_of(verdict()), seed);
  return fmt::format("{}, with seeds {} to {}", name_of(verdict()), seed, seed + rounds - 1);
}

std::string Results::as_json() const {
  constexpr std::string_view suite = "Property.";
  Json properties = Json::array();
  for (const auto& [name, test] : tests) {
    if (!name.starts_with(suite)) continue;
    properties.push_back({{"name", name.substr(suite.size())},
                          {"verdict", name_of(test.verdict)},
                          {"cases", test.cases},
                          {"subjects", test.subjects}});
    if (!test.scenario.empty()) properties.back()["scenario"] = test.scenario;
  }
  return print_json({{"verdict", name_of(verdict())},
                     {"seed", seed},
                     {"rounds", rounds},
                     {"properties", properties}});
}

TestSuite Results::as_junit() const {
  TestSuite suite{"midden-props",
                  {{"seed", std::to_string(seed)}, {"rounds", std::to_string(rounds)}}};
  for (const auto& [name, test] : tests)
    suite.cases.push_back(
        {name, test.verdict, std::string(name_of(test.verdict)), test.explanation});
  if (tests.empty()) suite.cases.push_back({"properties", Verdict::vacuous, "none was selected"});
  return suite;
}

}  // namespace midden::props
