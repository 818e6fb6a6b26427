// midden-props: a GoogleTest binary, with a few flags of its own.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>

#include "props/property.h"
#include "repro/child/signal_guard.h"
#include "repro/report/report.h"
#include "support/command_line.h"

namespace midden::props {
namespace {

constexpr int long_run_cases = 20'000;

enum class Format : std::uint8_t { text, json };

constexpr const char* examples =
    R"(GoogleTest's flags work too; --gtest_list_tests names the properties.

Examples:
  midden-props                                  the seeded run that CI does
  midden-props --long                           a hundred times as many cases, on a fresh seed
  midden-props --gtest_filter='*Pins*' --seed 7

Exit status: 0 pass, 1 fail, 2 bad usage, 3 vacuous.)";

repro::Verdict overall_verdict() {
  const std::vector<PropertyReport>& reports = process_reports();
  const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  const auto vacuous =
      std::ranges::count(reports, repro::Verdict::vacuous, &PropertyReport::verdict);
  if (tests.failed_test_count() > vacuous) return repro::Verdict::fail;
  const bool ran_nothing = tests.test_to_run_count() == 0;
  return vacuous != 0 || ran_nothing ? repro::Verdict::vacuous : repro::Verdict::pass;
}

nlohmann::json to_json(repro::Verdict verdict) {
  nlohmann::json properties = nlohmann::json::array();
  for (const PropertyReport& report : process_reports()) {
    properties.push_back({{"name", report.name},
                          {"verdict", name_of(report.verdict)},
                          {"cases", report.cases},
                          {"subjects", report.subjects}});
    if (!report.saved.empty()) properties.back()["scenario"] = report.saved;
  }
  return {
      {"verdict", name_of(verdict)}, {"seed", process_options().seed}, {"properties", properties}};
}

int run_tests(Format format) {
  if (format == Format::json) {
    ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
  }
  const int status = RUN_ALL_TESTS();
  if (GTEST_FLAG_GET(list_tests)) return status;

  const repro::Verdict verdict = overall_verdict();
  if (format == Format::json) {
    fmt::print("{}\n",
               to_json(verdict).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  } else {
    fmt::print("{}, with seed {}\n", name_of(verdict), process_options().seed);
  }
  if (verdict != repro::Verdict::fail) return exit_status_of(verdict);
  // A finding abandons its heaps, which the leak checker would go on to report.
  std::fflush(stdout);
  std::_Exit(exit_status_of(verdict));
}

int parse_and_run(int argc, char** argv) {
  Options& options = process_options();
  CLI::App app("Checks properties of the collector over random object graphs.", "midden-props");
  app.footer(examples);
  bool long_run = false;
  bool json = false;
  app.add_flag("--long", long_run, "Run long, on a fresh seed");
  const CLI::Option* const seed =
      app.add_option("--seed", options.seed, "The seed")->capture_default_str();
  const CLI::Option* const cases =
      app.add_option("--cases", options.cases, "Cases for each property")
          ->check(CLI::PositiveNumber)
          ->capture_default_str();
  app.add_option("--out", options.out, "The folder for counterexamples")->capture_default_str();
  app.add_flag("--json", json, "Print one JSON object, and nothing else");

  // GoogleTest would answer --help itself.
  const bool wants_help = std::any_of(
      argv, argv + argc, [](std::string_view word) { return word == "--help" || word == "-h"; });
  if (!wants_help) ::testing::InitGoogleTest(&argc, argv);
  if (const auto status = support::parse_command_line(app, argc, argv)) return *status;
  if (long_run && !*seed) options.seed = std::random_device()();
  if (long_run && !*cases) options.cases = long_run_cases;
  return run_tests(json ? Format::json : Format::text);
}

}  // namespace
}  // namespace midden::props

int main(int argc, char** argv) {
  midden::repro::guard_against_outside_signals();
  return midden::support::run_tool("midden-props",
                                   [&] { return midden::props::parse_and_run(argc, argv); });
}
