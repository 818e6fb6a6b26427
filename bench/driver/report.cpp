#include "bench/driver/report.h"

#include <fmt/format.h>

#include "support/wording.h"

namespace midden::bench {
namespace {

std::string last_line_of(const Report& report, std::size_t passed) {
  const std::string_view heading = heading_of(report.verdict());
  const std::size_t checks = report.checks.size();
  if (report.disclaimer.empty()) {
    return fmt::format("{}  ({} of {} passed)", heading, passed, counted(checks, "check"));
  }
  if (report.verdict() == Verdict::pass) return report.disclaimer;
  return fmt::format("{}  ({})", heading, counted(checks - passed, "problem"));
}

}  // namespace

Verdict Report::verdict() const {
  Verdict worst = checks.empty() && disclaimer.empty() ? Verdict::vacuous : Verdict::pass;
  for (const Check& check : checks) worst = worse_of(worst, check.verdict);
  return worst;
}

void to_json(Json& json, const Check& check) {
  json = {{"verdict", name_of(check.verdict)},
          {"row", check.row},
          {"metric", check.metric},
          {"detail", check.detail}};
  json.update(check.figures);
}

void to_json(Json& json, const Report& report) {
  json = {{"verdict", name_of(report.verdict())},
          {"judged", report.disclaimer.empty()},
          {"checks", report.checks}};
  json.update(report.json);
}

std::string print_report(const Report& report) {
  std::vector<Check> unpassed = report.checks;
  const std::size_t passed = std::erase_if(unpassed, std::mem_fn(&Check::passed));
  return fmt::format("{}{}{}{}\n", report.text, report.text.empty() ? "" : "\n",
                     print_checks(unpassed), last_line_of(report, passed));
}

std::string print_checks(const std::vector<Check>& checks) {
  Table table;
  for (const auto& [verdict, row, metric, detail, figures] : checks) {
    table.push_back({std::string(heading_of(verdict)), row, metric, detail});
  }
  return print_table(table);
}

}  // namespace midden::bench
