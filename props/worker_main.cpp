// props-worker: the properties, as a GoogleTest binary under ASan and UBSan. midden-props and
// campaigns run it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "props/events.h"
#include "props/property.h"
#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "support/command_line.h"
#include "support/signal_guard.h"

namespace midden::props {
namespace {

// Flushed, since the process may crash at any moment.
void send(const Json& event) {
  fmt::print("{}{}\n", event_mark, print_json(event));
  std::fflush(stdout);
}

class EventSender final : public ::testing::EmptyTestEventListener {
  void OnTestStart(const ::testing::TestInfo& test) override {
    reports_before_ = process_reports().size();
    send({{"event", "begin"}, {"test", fmt::format("{}.{}", test.test_suite_name(), test.name())}});
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    if (result.Skipped()) return send({{"event", "skip"}});
    std::string explanation;
    for (int part = 0; part != result.total_part_count(); ++part) {
      explanation += fmt::format("{}\n", result.GetTestPartResult(part).message());
    }
    Json event{{"event", "end"},
               {"verdict", name_of(result.Passed() ? Verdict::pass : Verdict::fail)},
               {"explanation", explanation}};
    if (process_reports().size() != reports_before_) {
      const PropertyReport& report = process_reports().back();
      event.update(
          {{"cases", report.cases}, {"subjects", report.subjects}, {"scenario", report.saved}});
      if (report.verdict == Verdict::vacuous) event["verdict"] = name_of(report.verdict);
    }
    send(event);
  }

  std::size_t reports_before_ = 0;
};

Verdict overall_verdict() {
  const std::vector<PropertyReport>& reports = process_reports();
  const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  const auto vacuous = std::ranges::count(reports, Verdict::vacuous, &PropertyReport::verdict);
  if (tests.failed_test_count() > vacuous) return Verdict::fail;
  const bool ran_nothing = tests.test_to_run_count() == 0;
  return vacuous != 0 || ran_nothing ? Verdict::vacuous : Verdict::pass;
}

int run_tests() {
  const int status = RUN_ALL_TESTS();
  if (GTEST_FLAG_GET(list_tests)) return status;
  const Verdict verdict = overall_verdict();
  if (verdict != Verdict::fail) return exit_status_of(verdict);
  // A finding abandons its heaps, which the leak checker would go on to report.
  std::fflush(stdout);
  std::_Exit(exit_status_of(verdict));
}

int parse_and_run(int argc, char** argv) {
  Options& options = process_options();
  CLI::App app("Runs one round of midden-props, in one process.", "props-worker");
  app.add_option("--seed", options.seed, "The seed");
  app.add_option("--cases", options.cases, "Cases for each property")->check(CLI::PositiveNumber);
  app.add_option("--out", options.out, "The folder for counterexamples");
  app.add_option_function<std::int64_t>(
      "--time-ms",
      [&](std::int64_t time_ms) {
        options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(time_ms);
      },
      "Begin no property after this long");
  bool sends_events = false;
  app.add_flag("--events", sends_events, "Report to midden-props");

  ::testing::InitGoogleTest(&argc, argv);
  if (const auto status = parse_command_line(app, argc, argv)) return *status;
  if (sends_events) {
    send({{"event", "ready"}});
    ::testing::UnitTest::GetInstance()->listeners().Append(new EventSender);
  }
  return run_tests();
}

}  // namespace
}  // namespace midden::props

int main(int argc, char** argv) {
  midden::guard_against_outside_signals();
  return midden::run_tool("props-worker", [&] { return midden::props::parse_and_run(argc, argv); });
}
