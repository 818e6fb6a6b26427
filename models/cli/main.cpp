// midden-prove: the command line.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "models/cli/output.h"
#include "repro/report/report.h"
#include "support/command_line.h"
#include "support/installation.h"
#include "support/sanitizer_options.h"

namespace midden::models {
namespace {

constexpr const char* usage_examples = R"(Examples:
  midden-prove
  midden-prove --only policy --traces
  midden-prove --only conformance case.scn more-cases/
  midden-prove --junit proofs.xml

Exit status: 0 pass, 1 fail (a claim is refuted or unknown, or a trace does not conform),
2 bad usage, input or environment, 3 vacuous (a claim could not have failed, or no object moved).)";

int parse_and_run(int argc, char** argv) {
  Agenda agenda;
  std::vector<std::string> parts;
  bool traces = false;
  bool json = false;
  JUnitFile junit;

  CLI::App app(
      "Proves the collector's policy and its relocation protocol with Z3, and checks that real "
      "collections follow that protocol.",
      "midden-prove");
  app.footer(usage_examples);
  app.add_option("--only", parts, "policy, relocation or conformance (default: all three)")
      ->check(CLI::IsMember({"policy", "relocation", "conformance"}))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("PART,...");
  app.add_option("--out", agenda.out, "Where to write counterexamples as scenarios (default: .)")
      ->check(CLI::ExistingDirectory | CLI::NonexistentPath)
      ->option_text("DIR");
  app.add_flag("--traces", traces, "Show the trace that refutes each broken variant");
  app.add_flag("--json", json, "Print one JSON object, and nothing else, on stdout");
  add_junit_option(app, junit);
  app.add_option("SCENARIO", agenda.scenarios,
                 "Files or folders to check for conformance (default: repro/cases)");
  if (const auto status = parse_command_line(app, argc, argv)) return *status;

  const auto wanted = [&](const char* part) {
    return parts.empty() || std::ranges::find(parts, part) != parts.end();
  };
  agenda.policy = wanted("policy");
  agenda.relocation = wanted("relocation");
  agenda.conformance = wanted("conformance");
  if (!agenda.conformance && !agenda.scenarios.empty())
    throw repro::InputError("scenarios are for conformance, which --only leaves out");
  if (agenda.scenarios.empty()) agenda.scenarios = {shared_data("cases")};

  if (agenda.conformance) say_ignored_sanitizer_variables();
  const Report report = run_agenda(agenda);
  fmt::print("{}",
             json ? print_report_json(report)
                  : describe_report(report, traces ? VariantTraces::shown : VariantTraces::hidden));
  junit.write(test_suite_of(report));
  return exit_status_of(report.verdict());
}

}  // namespace
}  // namespace midden::models

int main(int argc, char** argv) {
  return midden::run_tool("midden-prove",
                          [&] { return midden::models::parse_and_run(argc, argv); });
}
