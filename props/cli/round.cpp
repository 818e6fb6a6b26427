#include "props/cli/round.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "props/events.h"
#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "support/installation.h"
#include "support/machine_trouble.h"
#include "support/sanitizer_options.h"

namespace midden::props {
namespace {

Command worker_command(const Options& options, const std::vector<std::string>& gtest_flags) {
  Command command{.program = default_libexec_dir() / "props-worker",
                  .arguments = gtest_flags,
                  .environment = sanitizer_environment("", "")};
  command.arguments.insert(command.arguments.end(),
                           {"--events", fmt::format("--seed={}", options.seed),
                            fmt::format("--cases={}", options.cases), "--out", options.out});
  if (options.deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        *options.deadline - std::chrono::steady_clock::now());
    command.arguments.push_back(fmt::format("--time-ms={}", left.count()));
  }
  return command;
}

TestOutcome outcome_from(std::string name, const Json& event) {
  TestOutcome outcome{.name = std::move(name),
                      .explanation = event.at("explanation"),
                      .is_property = event.contains("cases")};
  for (const Verdict verdict : {Verdict::fail, Verdict::vacuous}) {
    if (event.at("verdict").get<std::string>() == name_of(verdict)) outcome.verdict = verdict;
  }
  if (outcome.is_property) {
    event.at("cases").get_to(outcome.cases);
    event.at("subjects").get_to(outcome.subjects);
    event.at("scenario").get_to(outcome.scenario);
  }
  return outcome;
}

// Parts the worker's events from GoogleTest's text.
class WorkerOutput {
 public:
  WorkerOutput(const OutputSink& show, Results& results) : show_(show), results_(results) {}

  void add(std::string_view text) {
    pending_ += text;
    for (std::size_t end = 0; (end = pending_.find('\n')) != std::string::npos;) {
      take_line(std::string_view(pending_).substr(0, end + 1));
      pending_.erase(0, end + 1);
    }
  }

  bool is_ready() const { return is_ready_; }
  const std::optional<std::string>& test_under_way() const { return test_under_way_; }

 private:
  void take_line(std::string_view line) {
    const std::size_t mark = line.find(event_mark);
    show_(line.substr(0, mark));
    if (mark == std::string_view::npos) return;
    const Json event = Json::parse(line.substr(mark + 1));
    const std::string kind = event.at("event");
    if (kind == "ready") is_ready_ = true;
    if (kind == "end") results_.add(outcome_from(test_under_way_.value_or(""), event));
    test_under_way_.reset();
    if (kind == "begin") test_under_way_ = event.at("test").get<std::string>();
  }

  const OutputSink& show_;
  Results& results_;
  std::string pending_;
  bool is_ready_ = false;
  std::optional<std::string> test_under_way_;
};

// With no test under way, the worker died as it ended, most likely of a leak.
TestOutcome outcome_of_death(const std::optional<std::string>& test, const Options& options,
                             const std::string& log) {
  return {
      .name = test.value_or("Process.EndsCleanly"),
      .verdict = Verdict::fail,
      .explanation = fmt::format("{}replay: {}\n", log, options.replay_command(test.value_or("*"))),
      .is_property = test && test->starts_with("Property.")};
}

}  // namespace

void run_round(const Options& options, const std::vector<std::string>& gtest_flags,
               const OutputSink& show, Results& results) {
  const Command command = worker_command(options, gtest_flags);
  WorkerOutput output(show, results);
  const ProcessResult result = run_process(
      command, [](std::chrono::milliseconds /*time*/) { return false; },
      [&](std::string_view part) { output.add(part); });
  ++results.rounds;
  if (!output.is_ready()) {
    throw error_of(command.program, failure_to_start(result.status, result.errors));
  }

  const bool had_failed = results.verdict() == Verdict::fail;
  const bool gave_verdict = result.status.succeeded() ||
                            result.status.code == exit_status_of(Verdict::vacuous) ||
                            (had_failed && result.status.code == exit_status_of(Verdict::fail));
  if (gave_verdict && !output.test_under_way()) {
    fmt::print(stderr, "{}", result.errors);
  } else if (const auto trouble = trouble_behind_tool(result.status, result.errors)) {
    if (!had_failed) throw error_of(command.program, *trouble);
  } else {
    const TestOutcome death = outcome_of_death(output.test_under_way(), options, result.errors);
    fmt::print(stderr, "{}", death.explanation);
    results.add(death);
  }
}

}  // namespace midden::props
