#include "props/property.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <sanitizer/common_interface_defs.h>

#include <cstdio>
#include <fstream>
#include <optional>

#include "repro/runner/run.h"
#include "repro/scenario/text.h"
#include "repro/tally/tally.h"

namespace midden::props {
namespace {

constexpr int rare_below_percent = 10;

// A crash leaves no time to shrink, so the case is saved as it stands.
struct CaseUnderWay {
  std::optional<Trial> trial;
  std::filesystem::path file;
} under_way;

// A campaign that runs the properties counts each case as a scenario.
repro::TallyKeeper& campaign() {
  static repro::TallyKeeper keeper;
  return keeper;
}

void save(const std::filesystem::path& file, const repro::Scenario& scenario) {
  std::error_code ignored;  // the write below reports it
  std::filesystem::create_directories(file.parent_path(), ignored);
  const std::string text = print_scenario(scenario);
  if (std::ofstream(file) << text << std::flush) return;
  fmt::print(stderr, "cannot write {}, so here is the scenario:\n{}", file.string(), text);
}

void save_case_under_way() {
  if (!under_way.trial) return;
  save(under_way.file, under_way.trial->blamed());
  if (under_way.trial->blamed().threads.empty()) return;
  fmt::print(stderr, "shrink it with: midden-repro minimize {}\n", under_way.file.string());
}

// rc::check would print, and take its seed from the environment.
rc::detail::TestResult search_quietly(const std::string& name, const Options& options,
                                   const auto& one_case) {
  rc::detail::TestParams parameters;
  parameters.seed = options.seed;
  parameters.maxSuccess = options.cases;
  rc::detail::TestListenerAdapter quiet;
  const std::unordered_map<std::string, rc::detail::Reproduce> no_replays;
  return rc::detail::checkTestable(one_case, rc::detail::TestMetadata{name, name}, parameters,
                                   quiet, no_replays);
}

std::vector<std::string> rare_subjects(const PropertyReport& report) {
  std::vector<std::string> rare;
  for (const auto& [subject, cases] : report.subjects) {
    if (cases * 100 < report.cases * rare_below_percent)
      rare.push_back(fmt::format("{} in {}", subject, cases));
  }
  if (report.subjects.empty()) rare.emplace_back("no subject was named");
  return rare;
}

}  // namespace

repro::Outcome Trial::run(const repro::Scenario& scenario) {
  blame(scenario);
  repro::Outcome outcome = repro::run(scenario);
  campaign().add({.exercise = outcome.exercise, .probes = outcome.probes});
  if (outcome.finding) {
    RC_FAIL(fmt::format("{}\n  {}", outcome.finding->signature,
                        fmt::join(outcome.finding->evidence, "\n  ")));
  }
  return outcome;
}

void Trial::count(const repro::Exercise& exercise) { campaign().add({.exercise = exercise}); }

PropertyReport evaluate(const std::string& name, const Options& options, const Property& property,
                        std::string& explanation) {
  PropertyReport report{.name = name, .subjects = {}, .saved = {}};
  under_way.file = options.out / (name + ".scn");
  __sanitizer_set_death_callback(save_case_under_way);

  // Shrinking goes on from each case that fails, so the last to fail is the smallest.
  std::optional<repro::Scenario> smallest;
  const auto one_case = [&] {
    if (!smallest) campaign().exit_if_dismissed();
    campaign().add({.scenarios = smallest ? 0U : 1U});
    Trial& trial = under_way.trial.emplace();
    try {
      property(trial);
    } catch (const rc::detail::CaseResult& result) {
      if (result.type == rc::detail::CaseResult::Type::Failure) smallest = trial.blamed();
      throw;
    }
    ++report.cases;
    for (const auto& [subject, happened] : trial.subjects())
      report.subjects[subject] += happened ? 1 : 0;
  };
  const rc::detail::TestResult result = search_quietly(name, options, one_case);
  under_way.trial.reset();

  if (result.is<rc::detail::FailureResult>()) {
    report.verdict = Verdict::fail;
    report.saved = under_way.file.string();
    save(report.saved, smallest.value_or(repro::Scenario{}));
    const bool has_steps = smallest && !smallest->threads.empty();
    const std::string replay =
        has_steps ? "midden-repro replay " + report.saved : options.replay_command("*." + name);
    explanation =
        fmt::format("{}\nseed {}; replay: {}", result.get<rc::detail::FailureResult>().description,
                    options.seed, replay);
  } else if (const auto rare = rare_subjects(report);
             !rare.empty() || !result.is<rc::detail::SuccessResult>()) {
    report.verdict = Verdict::vacuous;
    explanation = fmt::format("vacuous: of {} cases, {}", report.cases, fmt::join(rare, ", "));
  }
  return report;
}

Options& process_options() {
  static Options options;
  return options;
}

std::vector<PropertyReport>& process_reports() {
  static std::vector<PropertyReport> reports;
  return reports;
}

void check(const Property& property) {
  const Options& options = process_options();
  ::testing::Test::RecordProperty("seed", std::to_string(options.seed));
  if (options.deadline && std::chrono::steady_clock::now() > *options.deadline) {
    GTEST_SKIP() << "the time is up";
  }
  std::string explanation;
  const char* const name = ::testing::UnitTest::GetInstance()->current_test_info()->name();
  const PropertyReport& report =
      process_reports().emplace_back(evaluate(name, options, property, explanation));
  if (report.verdict == Verdict::pass) {
    campaign().add({.properties_held = 1});
  } else {
    ADD_FAILURE() << explanation;
  }
}

}  // namespace midden::props
