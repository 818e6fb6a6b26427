// The command line of midden-stress.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <regex>

#include "fuzz/stress/environment.h"
#include "fuzz/stress/reaper.h"
#include "fuzz/stress/summary.h"
#include "support/command_line.h"
#include "support/cores.h"

namespace midden::stress {
namespace {

constexpr std::size_t max_seeds = 1'000'000;
constexpr std::size_t max_jobs = 1024;

constexpr const char* examples = R"(Examples:
  midden-stress -- ./my-runtime test.js
  midden-stress --seeds 200 --time-limit 5m -- ./my-runtime repl < session.txt
  midden-stress --status-only --zeal 4kb -- ./my-runtime prints-the-time.js

Every run gets a copy of this tool's standard input, unless that is a terminal.
Exit status: 0 pass, 1 fail, 2 bad usage or environment, or runs that differ even with no forced
collection, 3 vacuous (nothing was moved).)";

void add_options(CLI::App& app, Plan& plan) {
  app.add_option("--seeds", plan.seeds, "How many runs to make (default: 20)")
      ->check(CLI::Range(std::size_t{1}, max_seeds))
      ->option_text("N");
  app.add_option("--first-seed", plan.first_seed, "The seeds count up from this (default: 1)")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX))
      ->option_text("S");
  app.add_option("--jobs", plan.jobs, "How many runs to make at once (default: one per core)")
      ->check(CLI::Range(std::size_t{1}, max_jobs))
      ->option_text("N");
  add_duration_option(app, "--time-limit", plan.subject.time_limit,
                      "The running time after which a run counts as hung (default: 1m)");
  const auto zeal_error = [](const std::string& text) {
    const std::regex form("[1-9][0-9]{0,11}(b|[km]i?b)?", std::regex::icase);
    return std::string(std::regex_match(text, form) ? "" : "expected a count such as 100, or 4kb");
  };
  app.add_option("--zeal", plan.zeal,
                 "How often to collect, as MIDDEN_ZEAL takes it (default: varies by seed, up to "
                 "1,000 collections a run)")
      ->check(zeal_error)
      ->option_text("N|SIZE");
  app.add_flag_callback(
      "--status-only", [&plan] { plan.subject.comparison = Comparison::status; },
      "Ignore the output, and compare only the exit status");
  app.add_flag("!--no-protect", plan.protect, "Leave MIDDEN_PROTECT_FROMSPACE off");
  app.add_flag("!--no-verify", plan.verify, "Leave MIDDEN_VERIFY off; it is slow on a big heap");
}

int parse_and_run(int argc, char** argv) {
  Plan plan{.jobs = usable_cores()};
  bool json = false;
  std::vector<std::string> words;
  CLI::App app(
      "Runs a program that embeds Midden under many seeds of forced collections, and "
      "compares each run with a plain one.",
      "midden-stress");
  app.footer(examples);
  app.positionals_at_end();
  add_options(app, plan);
  app.add_flag("--json", json, "Print one JSON object, and nothing else, on stdout");
  app.add_option("PROGRAM", words, "The program and its arguments, after --")->required();
  if (const std::optional<int> status = parse_command_line(app, argc, argv)) return *status;

  clean_environment();
  plan.subject.command = {.program = words.front(), .arguments = {words.begin() + 1, words.end()}};
  plan.subject.command.input = read_input(plan.subject);
  const Result result = run_stress(plan);
  fmt::print("{}", json ? print_result_json(plan, result) : describe_result(plan, result));
  return exit_status_of(result.verdict());
}

}  // namespace
}  // namespace midden::stress

int main(int argc, char** argv) {
  using namespace midden;
  const std::span arguments(argv, static_cast<std::size_t>(argc) + 1);
  if (const std::optional<int> status = stress::serve_as_reaper(arguments)) return *status;
  return run_tool("midden-stress", [&] { return stress::parse_and_run(argc, argv); });
}
