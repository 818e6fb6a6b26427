// The command line of midden-props.

#include <unistd.h>

#include <random>

#include "props/cli/rounds.h"
#include "support/command_line.h"
#include "support/sanitizer_options.h"

namespace midden::props {
namespace {

constexpr int long_run_cases = 20'000;

constexpr const char* examples =
    R"(GoogleTest's flags work too. For example, --gtest_list_tests lists the properties.

Examples:
  midden-props                                  the run that CI does, with seed 1
  midden-props --long                           a hundred times as many cases, with a random seed
  midden-props --time 10m --junit props.xml     one seed after another, for ten minutes
  midden-props --gtest_filter='*Pins*' --seed 7

Exit status: 0 pass, 1 fail, 2 bad usage or environment,
3 vacuous (no property ran, or an event that one is meant to test was too rare).)";

int run(Request request, const JUnitFile& junit) {
  say_ignored_sanitizer_variables();
  // The worker writes to a pipe, so GoogleTest cannot tell whether to use colour. These flags go
  // first, so that the user's own can override them.
  std::vector<std::string>& flags = request.gtest_flags;
  if (::isatty(STDOUT_FILENO) != 0) flags.insert(flags.begin(), "--gtest_color=yes");
  if (request.time) flags.insert(flags.begin(), "--gtest_brief=1");

  const Results results = run_rounds(request);
  if (std::ranges::count(flags, "--gtest_list_tests") != 0) return EXIT_SUCCESS;
  fmt::print("{}\n", request.json ? results.as_json() : results.as_text());
  junit.write(results.as_junit());
  return exit_status_of(results.verdict());
}

int parse_and_run(int argc, char** argv) {
  Request request;
  Options& options = request.options;
  bool long_run = false;
  JUnitFile junit;

  CLI::App app("Checks properties of the collector over random object graphs.", "midden-props");
  app.footer(examples);
  app.add_flag("--long", long_run, "Run 20,000 cases of each property, with a random seed");
  add_duration_option(app, "--time", request.time,
                      "Run one seed after another for this long: 90s, 10m, 8h");
  app.add_option("--seed", options.seed, "The seed for the random cases")->capture_default_str();
  app.add_option("--cases", options.cases, "Cases for each property")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--out", options.out, "The folder for counterexamples")->capture_default_str();
  app.add_flag("--json", request.json, "Print one JSON object, and nothing else");
  add_junit_option(app, junit);

  const auto is_gtest_flag = [](std::string_view word) { return word.starts_with("--gtest_"); };
  std::copy_if(argv, argv + argc, std::back_inserter(request.gtest_flags), is_gtest_flag);
  argc = static_cast<int>(std::remove_if(argv, argv + argc, is_gtest_flag) - argv);
  if (const auto status = parse_command_line(app, argc, argv)) return *status;
  if ((long_run || request.time) && app.count("--seed") == 0) options.seed = std::random_device()();
  if (long_run && !request.time && app.count("--cases") == 0) options.cases = long_run_cases;
  return run(std::move(request), junit);
}

}  // namespace
}  // namespace midden::props

int main(int argc, char** argv) {
  // Line buffering shows each property's result as soon as it is known, even through a pipe.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return midden::run_tool("midden-props", [&] { return midden::props::parse_and_run(argc, argv); });
}
