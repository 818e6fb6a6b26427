#include "fuzz/stress/summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "fuzz/stress/environment.h"
#include "support/json.h"
#include "support/lines.h"
#include "support/wording.h"

namespace midden::stress {
namespace {

constexpr auto symptom_names = std::to_array<std::string_view>(
    {"stale_access", "verify", "timeout", "crash", "status", "output"});

std::string replay_command(const Plan& plan, const Recipe& recipe) {
  const Command& command = plan.subject.command;
  std::vector<std::string> words = recipe.variables();
  for (std::string& setting : inherited_heap_settings()) words.push_back(std::move(setting));
  words.push_back(shell_word(command.program.string()));
  for (const std::string& argument : command.arguments) words.push_back(shell_word(argument));
  const std::string input_name = name_of_input(command.input);
  if (!input_name.empty()) words.push_back("< " + shell_word(input_name));
  return fmt::to_string(fmt::join(words, " "));
}

std::string describe_finding(const Plan& plan, const Finding& finding) {
  std::string text = fmt::format("FAIL {}  ({} of {})\n", finding.failure.signature(),
                                 finding.seeds.size(), counted(plan.seeds, "seed"));
  text += indented(split_lines(finding.failure.report));
  if (finding.forced_before) {
    text += fmt::format("  narrowed from {} to {}{}\n", *finding.forced_before,
                        counted(finding.recipe.points.size(), "forced collection"),
                        finding.minimal ? "" : ", and fewer might do");
  }
  text += fmt::format("  replay: {}\n", replay_command(plan, finding.recipe));
  if (name_of_input(plan.subject.command.input).empty())
    text += "  (with the same standard input)\n";
  if (finding.replays != 0) {
    text += fmt::format("  that failed {} of {} times\n", finding.replays_failed, finding.replays);
  }
  return text + '\n';
}

std::string describe_verdict(const Result& result) {
  if (!result.findings.empty()) return "FAIL: " + counted(result.findings.size(), "finding");
  const std::optional<std::string> shortfall = result.shortfall();
  if (shortfall) return "VACUOUS: " + *shortfall;
  const char* const pass = "PASS: every run matched a plain one";
  if (result.plain_status == 0) return pass;
  return fmt::format("{}, which itself fails with exit status {}", pass, result.plain_status);
}

}  // namespace

std::string describe_result(const Plan& plan, const Result& result) {
  std::string text;
  for (const Finding& finding : result.findings) text += describe_finding(plan, finding);
  for (const std::string& doubt : result.doubts)
    text += "UNCLEAR\n" + indented(split_lines(doubt)) + '\n';
  if (result.plain_status != 0) {
    text += fmt::format(
        "even a plain run fails, with exit status {}, so it may test less than you meant\n{}",
        result.plain_status, indented(split_lines(result.plain_last_words)));
  }
  text += counted(result.runs, "run");
  if (result.summaries != 0) {
    text += fmt::format(": {}, {}, {} moved", counted(result.forced, "forced collection"),
                        counted(result.copying_minors, "copying minor"),
                        counted(result.moved, "object"));
  }
  return fmt::format("{}\n{}\n", text, describe_verdict(result));
}

std::string print_result_json(const Plan& plan, const Result& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) {
    findings.push_back(
        {{"signature", finding.failure.signature()},
         {"symptom", symptom_names.at(static_cast<std::size_t>(finding.failure.symptom))},
         {"report", finding.failure.report},
         {"seeds", finding.seeds},
         {"points", finding.forced_before ? Json(finding.recipe.points) : Json()},
         {"minimal", finding.minimal},
         {"replay", replay_command(plan, finding.recipe)},
         {"replays", finding.replays},
         {"replays_failed", finding.replays_failed}});
  }
  return print_json({{"verdict", name_of(result.verdict())},
                     {"runs", result.runs},
                     {"forced", result.forced},
                     {"copying_minors", result.copying_minors},
                     {"moved", result.moved},
                     {"plain_status", result.plain_status},
                     {"findings", findings},
                     {"unclear", result.doubts}}) +
         '\n';
}

}  // namespace midden::stress
