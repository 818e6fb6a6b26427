// midden-props: the command line.

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iterator>
#include <random>

#include "props/cli/round.h"
#include "repro/report/report.h"
#include "support/command_line.h"
#include "support/sanitizer_options.h"

namespace midden::props {
namespace {

constexpr int long_run_cases = 20'000;

constexpr const char* examples =
    R"(GoogleTest's flags work too; --gtest_list_tests names the properties.

Examples:
  midden-props                                  the seeded run that CI does
  midden-props --long                           a hundred times as many cases, on a fresh seed
  midden-props --time 10m --junit props.xml     one seed after another, from a fresh one
  midden-props --gtest_filter='*Pins*' --seed 7

Exit status: 0 pass, 1 fail, 2 bad usage or environment, 3 vacuous.)";

struct Request {
  Options options;
  std::optional<std::chrono::seconds> time;
  std::vector<std::string> gtest_flags;
  bool json = false;
  JUnitFile junit;
};

// The first round is always whole, or a pass could leave a property out.
Results run_rounds(const Request& request) {
  const auto end = std::chrono::steady_clock::now() + request.time.value_or(std::chrono::seconds{});
  const auto show = [&](std::string_view text) {
    if (!request.json) fmt::print("{}", text);
  };
  Results results{.seed = request.options.seed};
  Options options = request.options;
  do {
    run_round(options, request.gtest_flags, show, results);
    ++options.seed;
    options.deadline = end;
  } while (results.verdict() == Verdict::pass && std::chrono::steady_clock::now() < end);
  return results;
}

int run(Request request) {
  say_ignored_sanitizer_variables();
  // GoogleTest writes to a pipe, so it cannot tell. The user's own flags come later, and win.
  std::vector<std::string>& flags = request.gtest_flags;
  if (::isatty(STDOUT_FILENO) != 0) flags.insert(flags.begin(), "--gtest_color=yes");
  if (request.time) flags.insert(flags.begin(), "--gtest_brief=1");

  const Results results = run_rounds(request);
  if (std::ranges::count(flags, "--gtest_list_tests") != 0) return EXIT_SUCCESS;
  fmt::print("{}", request.json ? print_results_json(results) : describe_results(results));
  request.junit.write(test_suite_of(results));
  return exit_status_of(results.verdict());
}

int parse_and_run(int argc, char** argv) {
  Request request;
  Options& options = request.options;
  CLI::App app("Checks properties of the collector over random object graphs.", "midden-props");
  app.footer(examples);
  bool long_run = false;
  app.add_flag("--long", long_run, "Run long, on a fresh seed");
  add_duration_option(app, "--time", request.time,
                      "Go on with the next seed until this long has passed: 90s, 10m, 8h");
  const CLI::Option* const seed =
      app.add_option("--seed", options.seed, "The seed")->capture_default_str();
  const CLI::Option* const cases =
      app.add_option("--cases", options.cases, "Cases for each property")
          ->check(CLI::PositiveNumber)
          ->capture_default_str();
  app.add_option("--out", options.out, "The folder for counterexamples")->capture_default_str();
  app.add_flag("--json", request.json, "Print one JSON object, and nothing else");
  add_junit_option(app, request.junit);

  const auto is_gtest_flag = [](std::string_view word) { return word.starts_with("--gtest_"); };
  std::copy_if(argv, argv + argc, std::back_inserter(request.gtest_flags), is_gtest_flag);
  argc = static_cast<int>(std::remove_if(argv, argv + argc, is_gtest_flag) - argv);
  if (const auto status = parse_command_line(app, argc, argv)) {
    return *status;
  }
  if ((long_run || request.time) && !*seed) options.seed = std::random_device()();
  if (long_run && !request.time && !*cases) options.cases = long_run_cases;
  return run(std::move(request));
}

}  // namespace
}  // namespace midden::props

int main(int argc, char** argv) {
  // Into a pipe too, each property's result should appear when it is known.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return midden::run_tool("midden-props", [&] { return midden::props::parse_and_run(argc, argv); });
}
