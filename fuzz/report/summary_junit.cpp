// A campaign's summary as JUnit test cases, for --junit.

#include "fuzz/report/phrases.h"
#include "fuzz/report/report.h"

namespace midden::fuzz {
namespace {

TestCase test_case_of(const LaneSummary& lane) {
  const std::optional<std::string_view> shortfall = lane.shortfall();
  std::string figures;
  for (const auto& [heading, value] : figures_of(lane.tally))
    figures += fmt::format("{}: {}\n", heading, value);
  return {std::string(name_of(lane.lane)), shortfall ? Verdict::vacuous : Verdict::pass,
          std::string(shortfall.value_or("")), figures};
}

}  // namespace

TestSuite test_suite_of(const Summary& summary) {
  TestSuite suite{"midden-fuzz", {{"folder", summary.folder.path()}}};
  if (!summary.runs.empty()) suite.properties["seed"] = std::to_string(summary.runs.back().seed);
  for (const Bug& bug : group_into_bugs(summary.cases)) {
    const Case& found = bug.primary();
    suite.cases.push_back({fmt::format("{}: {}", name_of(found.lane), found.signature()),
                           Verdict::fail, found.signature(), describe_bug(bug)});
  }
  for (const LaneSummary& lane : summary.lanes()) {
    if (std::ranges::count(summary.cases, lane.lane, &Case::lane) == 0) {
      suite.cases.push_back(test_case_of(lane));
    }
  }
  // The verdict may have a cause that belongs to no lane or bug, such as an unexamined crash. One
  // more test case then carries it.
  const Verdict whole = summary.verdict();
  if (std::ranges::count(suite.cases, whole, &TestCase::result) == 0) {
    suite.cases.push_back(
        {"campaign", whole, describe_verdict(summary), describe_summary(summary, {})});
  }
  return suite;
}

}  // namespace midden::fuzz
