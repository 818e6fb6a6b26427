// midden-fuzz: the command line.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <random>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/duration.h"
#include "fuzz/campaign/summary_json.h"
#include "fuzz/campaign/summary_text.h"
#include "repro/launch/launcher.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

constexpr std::chrono::minutes default_time{1};
constexpr std::size_t max_jobs = 1024;

constexpr const char* examples = R"(Examples:
  midden-fuzz run                              both targets for a minute, on every core
  midden-fuzz run --time 8h --out tonight      overnight, into the folder tonight/
  midden-fuzz run --target midgc --stop-at-first --json

Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 vacuous (a target exercised nothing).)";

struct Request {
  Plan plan;
  std::optional<std::filesystem::path> out;
  bool json = false;
};

void add_bounds(CLI::App& run, Plan& plan) {
  const auto set_time = [&plan](const std::string& text) {
    plan.time = parse_duration(text);
    if (plan.time) return;
    throw CLI::ValidationError(
        "--time",
        fmt::format("expected a duration from 1s to {}, such as 90s, 10m or 1h30m; found '{}'",
                    print_duration(max_duration), text));
  };
  run.add_option_function<std::string>("--time", set_time,
                                       "How long to fuzz: 90s, 10m, 8h (default: 1m)")
      ->option_text("DURATION");
  run.add_option("--scenarios", plan.scenarios, "Stop after this many scenarios, in place of 1m")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX))
      ->option_text("N");
  run.add_flag("--stop-at-first", plan.stop_at_first, "Stop at the first finding");
}

void add_run_command(CLI::App& app, Request& request) {
  Plan& plan = request.plan;
  CLI::App& run = *app.add_subcommand("run", "Fuzz the collector, and minimise what fails");
  add_bounds(run, plan);

  const auto set_target = [&plan](const std::string& name) {
    std::erase_if(plan.targets, [&](Target target) { return name_of(target) != name; });
  };
  run.add_option_function<std::string>("--target", set_target, "Fuzz only this (default: both)")
      ->check(CLI::IsMember(std::vector<std::string>(target_names.begin(), target_names.end())))
      ->option_text("midgc|lifecycle");
  run.add_option("--jobs", plan.jobs, "Workers to run at once (default: one per core)")
      ->check(CLI::Range(std::size_t{1}, max_jobs))
      ->option_text("N");
  run.add_option("--out", request.out, "A new or empty folder (default: one under campaigns/)")
      ->option_text("DIR");
  run.add_option("--seed", plan.seed, "Where the random choices start (default: anywhere)")
      ->option_text("S");
  run.add_flag("--json", request.json, "Print one JSON object, and nothing else, on stdout");
}

int run(Request request) {
  Plan& plan = request.plan;
  if (!plan.time && !plan.scenarios) plan.time = default_time;
  plan.libexec_dir = repro::default_libexec_dir();

  const Folder folder(request.out, plan.seed);
  fmt::print(stderr, "fuzzing with {} and --seed {}, into {}\n", repro::counted(plan.jobs, "job"),
             plan.seed, folder.path().string());
  const Summary summary = run_campaign(plan, folder);
  fmt::print("{}", request.json ? print_summary_json(summary) + '\n' : describe_summary(summary));
  return repro::exit_status_of(summary.verdict());
}

int parse_and_run(int argc, char** argv) {
  Request request;
  request.plan.jobs = repro::usable_cores();
  request.plan.seed = std::random_device()();

  CLI::App app("Fuzzes Midden's collector.", "midden-fuzz");
  app.footer(examples);
  app.require_subcommand(1);
  add_run_command(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : repro::exit_bad_input;
  }
  return run(std::move(request));
}

}  // namespace
}  // namespace midden::fuzz

int main(int argc, char** argv) {
  try {
    return midden::fuzz::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "midden-fuzz: %s\n", error.what());
    return midden::repro::exit_bad_input;
  }
}
