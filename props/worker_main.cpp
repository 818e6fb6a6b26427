// props-worker is the GoogleTest binary that holds the properties. It is built with ASan and UBSan,
// and is run by midden-props and by campaigns.

#include "props/property.h"
#include "support/command_line.h"
#include "support/signal_guard.h"

namespace midden::props {
namespace {

// Keeps the worst verdict of the tests so far, and sends the events that protocol.h describes.
class Reporter final : public ::testing::EmptyTestEventListener {
 public:
  explicit Reporter(bool sends_events) : sends_events_(sends_events) { send({{"event", "ready"}}); }

  Verdict verdict() const { return verdict_; }

 private:
  void OnTestStart(const ::testing::TestInfo& test) override {
    current_result() = {};
    send({{"event", "begin"}, {"test", fmt::format("{}.{}", test.test_suite_name(), test.name())}});
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& recorded = *test.result();
    if (recorded.Skipped()) return send({{"event", "skip"}});
    TestResult result = current_result();
    if (recorded.Failed() && result.verdict == Verdict::pass) result.verdict = Verdict::fail;
    result.explanation.clear();
    for (int part = 0; part != recorded.total_part_count(); ++part)
      result.explanation += fmt::format("{}\n", recorded.GetTestPartResult(part).message());
    verdict_ = worse_of(verdict_, result.verdict);

    Json event = result;
    event.update({{"event", "end"}, {"verdict", name_of(result.verdict)}});
    send(event);
  }

  // Flushes each event at once, because the process may crash at any moment.
  void send(const Json& event) const {
    if (!sends_events_) return;
    fmt::print("{}{}\n", event_mark, print_json(event));
    std::fflush(stdout);
  }

  bool sends_events_;
  Verdict verdict_ = Verdict::pass;
};

int run_tests(bool sends_events) {
  ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  auto* const reporter = new Reporter(sends_events);  // GoogleTest deletes its listeners
  tests.listeners().Append(reporter);
  const int status = RUN_ALL_TESTS();
  if (GTEST_FLAG_GET(list_tests)) return status;
  const Verdict verdict = tests.test_to_run_count() == 0 ? Verdict::vacuous : reporter->verdict();
  if (verdict != Verdict::fail) return exit_status_of(verdict);
  // A run that has a finding abandons its heaps. Skip the leak checker, which would report them.
  std::fflush(stdout);
  std::_Exit(exit_status_of(verdict));
}

int parse_and_run(int argc, char** argv) {
  Options& options = process_options();
  const auto set_deadline = [&](std::int64_t time_ms) {
    options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(time_ms);
  };
  CLI::App app("Runs each of midden-props' properties once, in this process.", "props-worker");
  app.add_option("--seed", options.seed, "The seed for the random cases");
  app.add_option("--cases", options.cases, "Cases for each property")->check(CLI::PositiveNumber);
  app.add_option("--out", options.out, "The folder for counterexamples");
  app.add_option_function<std::int64_t>("--time-ms", set_deadline, "Start no property after this");
  bool sends_events = false;
  app.add_flag("--events", sends_events, "Print events for midden-props");

  ::testing::InitGoogleTest(&argc, argv);
  if (const auto status = parse_command_line(app, argc, argv)) return *status;
  return run_tests(sends_events);
}

}  // namespace
}  // namespace midden::props

int main(int argc, char** argv) {
  midden::guard_against_outside_signals();
  return midden::run_tool("props-worker", [&] { return midden::props::parse_and_run(argc, argv); });
}
