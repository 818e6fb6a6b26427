#include "bench/driver/report.h"

#include <fmt/format.h>

#include "bench/driver/text.h"
#include "support/wording.h"

namespace midden::bench {
namespace {

std::string last_line_of(const Report& report, std::size_t passed) {
  const std::string_view heading = heading_of(report.verdict());
  if (report.disclaimer.empty()) {
    return fmt::format("{}  ({} of {} passed)", heading, passed,
                       counted(report.checks.size(), "check"));
  }
  if (report.verdict() == Verdict::pass) return report.disclaimer;
  return fmt::format("{}  ({})", heading, counted(report.checks.size() - passed, "problem"));
}

}  // namespace

Verdict Report::verdict() const {
  Verdict worst = checks.empty() && disclaimer.empty() ? Verdict::vacuous : Verdict::pass;
  for (const Check& check : checks) worst = worse_of(worst, check.verdict);
  return worst;
}

Json json_of(const std::vector<Check>& checks) {
  Json entries = Json::array();
  for (const Check& check : checks) {
    Json entry = {{"verdict", name_of(check.verdict)},
                  {"row", check.row},
                  {"metric", check.metric},
                  {"detail", check.detail}};
    entry.update(check.figures);
    entries.push_back(entry);
  }
  return entries;
}

Json json_of(const Report& report) {
  Json json = {{"verdict", name_of(report.verdict())},
               {"judged", report.disclaimer.empty()},
               {"checks", json_of(report.checks)}};
  json.update(report.json);
  return json;
}

std::string print_report(const Report& report) {
  std::vector<Check> unpassed = report.checks;
  const std::size_t passed =
      std::erase_if(unpassed, [](const Check& check) { return check.verdict == Verdict::pass; });
  return fmt::format("{}{}{}{}\n", report.text, report.text.empty() ? "" : "\n",
                     print_checks(unpassed), last_line_of(report, passed));
}

std::string print_checks(const std::vector<Check>& checks) {
  Table table;
  for (const Check& check : checks) {
    table.push_back(
        {std::string(heading_of(check.verdict)), check.row, check.metric, check.detail});
  }
  return print_table(table);
}

}  // namespace midden::bench
