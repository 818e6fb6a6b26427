#include "fuzz/report/summary_junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/report/summary_text.h"
#include "fuzz/report/words.h"
#include "support/junit.h"

namespace midden::fuzz {
namespace {

TestCase test_case_of(const LaneSummary& lane) {
  const std::optional<std::string_view> shortfall = lane.shortfall();
  std::string figures;
  for (const TallyColumn& column : tally_columns) {
    figures += fmt::format("{}: {}\n", column.heading, column.cell(lane.tally));
  }
  return {std::string(name_of(lane.lane)), shortfall ? Verdict::vacuous : Verdict::pass,
          std::string(shortfall.value_or("")), figures};
}

}  // namespace

TestSuite test_suite_of(const Summary& summary) {
  TestSuite suite{"midden-fuzz", {{"folder", summary.folder.path()}}};
  if (!summary.runs.empty()) suite.properties["seed"] = std::to_string(summary.runs.back().seed);
  for (const Bug& bug : group_into_bugs(summary.cases)) {
    const Case& found = bug.clearest;
    suite.cases.push_back({fmt::format("{}: {}", name_of(found.lane), found.signature()),
                           Verdict::fail, found.signature(), describe_bug(bug)});
  }
  for (const LaneSummary& lane : summary.lanes()) {
    if (std::ranges::count(summary.cases, lane.lane, &Case::lane) == 0) {
      suite.cases.push_back(test_case_of(lane));
    }
  }
  // Some causes belong to no lane or finding, such as a failure that has yet to be examined.
  const Verdict whole = summary.verdict();
  if (std::ranges::count(suite.cases, whole, &TestCase::result) == 0) {
    suite.cases.push_back(
        {"campaign", whole, describe_verdict(summary), describe_summary(summary, {})});
  }
  return suite;
}

}  // namespace midden::fuzz
