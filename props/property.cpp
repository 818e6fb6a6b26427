#include "props/property.h"

#include <fmt/ranges.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <sanitizer/common_interface_defs.h>

#include <fstream>

#include "repro/runner/run.h"
#include "repro/scenario/text.h"
#include "repro/tally/tally.h"

namespace midden::props {
namespace {

constexpr std::uint64_t rare_below_percent = 10;

// The case that is running. It is global so that the sanitisers' death callback can save it.
struct CurrentCase {
  std::optional<Trial> trial;
  std::filesystem::path file;
} current_case;

// The totals that a campaign reads. A campaign counts each case as one scenario.
repro::TallyKeeper& campaign() {
  static repro::TallyKeeper keeper;
  return keeper;
}

void save(const repro::Scenario& scenario) {
  const std::filesystem::path& file = current_case.file;
  std::error_code ignored;  // if this fails, so does the write, which reports it
  std::filesystem::create_directories(file.parent_path(), ignored);
  const std::string text = print_scenario(scenario);
  if (std::ofstream(file) << text << std::flush) return;
  fmt::print(stderr, "cannot write {}, so here is the scenario:\n{}", file.string(), text);
}

// A crash ends the process before rapidcheck can shrink the case, so it is saved unshrunk.
void save_crashed_case() {
  if (!current_case.trial) return;
  save(current_case.trial->reproducer);
  if (current_case.trial->reproducer.threads.empty()) return;
  fmt::print(stderr, "shrink it with: midden-repro minimize {}\n", current_case.file.string());
}

// Stands in for rc::check, which would print its progress and take its seed from the environment.
rc::detail::TestResult check_quietly(const std::string& name, const Options& options,
                                     const auto& run_case) {
  const rc::detail::TestParams parameters{.seed = options.seed, .maxSuccess = options.cases};
  rc::detail::TestListenerAdapter quiet;
  const std::unordered_map<std::string, rc::detail::Reproduce> no_replays;
  return rc::detail::checkTestable(run_case, rc::detail::TestMetadata{name, name}, parameters,
                                   quiet, no_replays);
}

std::vector<std::string> rare_subjects(const TestResult& result) {
  if (result.subjects.empty()) return {"no subject was named"};
  std::vector<std::string> rare;
  for (const auto& [subject, cases] : result.subjects) {
    if (cases * 100 < result.cases * rare_below_percent)
      rare.push_back(fmt::format("{} in {}", subject, cases));
  }
  return rare;
}

}  // namespace

repro::Outcome Trial::run(const repro::Scenario& scenario) {
  reproducer = scenario;
  repro::Outcome outcome = repro::run(scenario);
  campaign().add({.exercise = outcome.exercise, .probes = outcome.probes});
  if (const auto& finding = outcome.finding)
    RC_FAIL(fmt::format("{}\n  {}", finding->signature, fmt::join(finding->evidence, "\n  ")));
  return outcome;
}

void report_to_campaign(const repro::Exercise& exercise) { campaign().add({.exercise = exercise}); }

TestResult evaluate(const std::string& name, const Options& options, const Property& property) {
  current_case.file = options.out / (name + ".scn");
  __sanitizer_set_death_callback(save_crashed_case);

  TestResult result;
  // rapidcheck shrinks from each failing case to a smaller one, so the last to fail is the
  // smallest.
  std::optional<repro::Scenario> smallest;
  const rc::detail::TestResult search = check_quietly(name, options, [&] {
    if (!smallest) campaign().exit_if_dismissed();
    campaign().add({.scenarios = smallest ? 0U : 1U});
    Trial& trial = current_case.trial.emplace();
    try {
      property(trial);
    } catch (const rc::detail::CaseResult& ending) {
      if (ending.type == rc::detail::CaseResult::Type::Failure) smallest = trial.reproducer;
      throw;
    }
    ++result.cases;
    for (const auto& [subject, happened] : trial.subjects)
      result.subjects[subject] += happened ? 1 : 0;
  });
  current_case.trial.reset();

  const std::vector<std::string> rare = rare_subjects(result);
  if (rc::detail::FailureResult failure; search.match(failure)) {
    save(smallest.value_or(repro::Scenario{}));
    result.verdict = Verdict::fail;
    result.scenario = current_case.file.string();
    const bool has_steps = smallest && !smallest->threads.empty();
    result.explanation = fmt::format(
        "{}\nseed {}; replay: {}", failure.description, options.seed,
        has_steps ? "midden-repro replay " + result.scenario : options.replay_command("*." + name));
  } else if (!rare.empty() || !search.is<rc::detail::SuccessResult>()) {
    result.verdict = Verdict::vacuous;
    result.explanation =
        fmt::format("vacuous: of {} cases, {}", result.cases, fmt::join(rare, ", "));
  }
  return result;
}

Options& process_options() {
  static Options options;
  return options;
}

TestResult& current_result() {
  static TestResult result;
  return result;
}

void check(const Property& property) {
  const Options& options = process_options();
  ::testing::Test::RecordProperty("seed", std::to_string(options.seed));
  if (options.deadline && std::chrono::steady_clock::now() > *options.deadline)
    GTEST_SKIP() << "the time is up";
  const char* const name = ::testing::UnitTest::GetInstance()->current_test_info()->name();
  current_result() = evaluate(name, options, property);
  if (current_result().verdict != Verdict::pass) FAIL() << current_result().explanation;
  campaign().add({.properties_held = 1});
}

}  // namespace midden::props
