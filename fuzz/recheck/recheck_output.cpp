#include "fuzz/recheck/recheck_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "fuzz/folder/summary_json.h"
#include "fuzz/report/text.h"
#include "repro/report/report.h"
#include "support/junit.h"

namespace midden::fuzz {
namespace {

Json recheck_json(const CaseRecheck& result) {
  Json json = json_of(result.found, {});
  json["status"] = name_of(result.status);
  json["schedules"] = result.schedules;
  json["confidence"] = result.confidence ? Json(*result.confidence) : Json();
  json["explanation"] = result.explanation;
  if (!result.replay.empty()) json["replay"] = result.replay;
  return json;
}

}  // namespace

// The case that decides the bug's status speaks for it.
std::string describe_recheck(const BugRecheck& bug) {
  const Case& clearest = bug.cases.front().found;
  const CaseRecheck& decisive = *std::ranges::find(bug.cases, bug.status(), &CaseRecheck::status);
  std::string text = fmt::format("{:<8}{}  ({})\n  ", name_of(bug.status()), clearest.signature(),
                                 clearest.folder.path.filename().string());
  if (&decisive != &bug.cases.front()) {
    text += fmt::format("in its variant {}: ", decisive.found.folder.path.filename().string());
  }
  text += decisive.explanation;
  if (bug.status() == Status::fixed && bug.cases.size() > 1) {
    text += fmt::format(", as well as its {}", counted(bug.cases.size() - 1, "variant"));
  }
  if (!decisive.replay.empty()) text += "\n  replay: " + decisive.replay;
  return printable(text) + '\n';
}

std::string describe_recheck_verdict(const std::vector<BugRecheck>& bugs, std::uint64_t seed) {
  if (bugs.empty()) return "VACUOUS: there is no finding to recheck\n";
  const auto count = [&](Status status) {
    return std::ranges::count(bugs, status, &BugRecheck::status);
  };
  return fmt::format("{}: {} fixed, {} failing, {} vacuous  (--seed {})\n",
                     heading_of(verdict_of(bugs)), count(Status::fixed), count(Status::failing),
                     count(Status::vacuous), seed);
}

std::string print_recheck_json(const std::vector<BugRecheck>& bugs, std::uint64_t seed) {
  Json json{{"verdict", name_of(verdict_of(bugs))}, {"seed", seed}, {"findings", Json::array()}};
  Tally total;
  for (const BugRecheck& bug : bugs) {
    Json finding = recheck_json(bug.cases.front());
    finding["status"] = name_of(bug.status());
    finding["variants"] = Json::array();
    for (const CaseRecheck& variant : std::span(bug.cases).subspan(1)) {
      finding["variants"].push_back(recheck_json(variant));
    }
    json["findings"].push_back(std::move(finding));
    for (const CaseRecheck& each : bug.cases) total += each.tally;
  }
  json.update({{"scenarios", total.scenarios},
               {"collections", total.exercise.collections()},
               {"exercise", repro::json_of(total.exercise)},
               {"probes", repro::json_of(total.probes)}});
  return print_json(json) + '\n';
}

TestSuite test_suite_of(const std::vector<BugRecheck>& bugs, std::uint64_t seed) {
  TestSuite suite{"midden-fuzz recheck", {{"seed", std::to_string(seed)}}};
  for (const BugRecheck& bug : bugs) {
    suite.cases.push_back({bug.cases.front().found.folder.path.filename(), verdict_of({bug}),
                           std::string(name_of(bug.status())), describe_recheck(bug)});
  }
  if (bugs.empty()) {
    suite.cases.push_back({"findings", Verdict::vacuous, "there is none to recheck"});
  }
  return suite;
}

}  // namespace midden::fuzz
