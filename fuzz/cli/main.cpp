// midden-fuzz: the command line.

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <random>

#include "fuzz/campaign/console.h"
#include "fuzz/cli/commands.h"
#include "repro/cli/judge_option.h"
#include "repro/report/report.h"
#include "repro/scenario/limits.h"
#include "support/command_line.h"
#include "support/duration.h"

namespace midden::fuzz {
namespace {

constexpr std::int64_t max_mib = max_limit_bytes / min_limit_bytes;

constexpr const char* examples = R"(Examples:
  midden-fuzz run                              the quick lanes for a minute, on every core
  midden-fuzz run --time 8h --out tonight      every lane overnight, into the folder tonight/
  midden-fuzz run --target midgc --stop-at-first --json
  midden-fuzz run --junit fuzz.xml             for a CI server to display
  midden-fuzz run --target soak --time 10m     long programs: does memory follow live data?
  midden-fuzz run --judge safety               while you experiment with a policy
  midden-fuzz resume tonight                   after Ctrl-C, a kill or a reboot
  midden-fuzz report tonight                   also while it runs; writes tonight/report.html
  midden-fuzz recheck tonight                  after a fix and a rebuild
  midden-fuzz merge left right --out both      join the folders of two machines

Exit status: 0 pass, 1 fail, 2 bad usage, input or environment, 3 vacuous (a lane exercised nothing).
See docs/campaigns.md.)";

// A variable left over from debugging would change what every worker tests, or turn a detector off.
void drop_instrument_variables() {
  std::vector<std::string> names;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    if ((name.starts_with("MIDDEN_") && name != "MIDDEN_BUILD_DIR") ||
        name.ends_with("SAN_OPTIONS")) {
      names.emplace_back(name);
    }
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
  if (!names.empty()) say(fmt::format("ignoring {} in the environment", fmt::join(names, ", ")));
}

void add_bounds(CLI::App& command, Agenda& agenda) {
  add_duration_option(command, "--time", agenda.time,
                      "How long to fuzz: 90s, 10m, 8h (default: what is left, or 1m)");
  command.add_option("--scenarios", agenda.scenarios, "Stop after this many scenarios")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX))
      ->option_text("N");
  command.add_flag("--stop-at-first", agenda.stop_at_first, "Stop at the first finding");
}

void add_lanes(CLI::App& command, Agenda& agenda) {
  std::vector<std::string> names;
  names.reserve(lane_table.size());
  for (const LaneInfo& info : lane_table) names.emplace_back(info.name);
  const auto choose = [&agenda](const std::vector<std::string>& chosen) {
    for (const LaneInfo& info : lane_table) {
      if (std::ranges::count(chosen, info.name) != 0) agenda.lanes.push_back(info.lane);
    }
  };
  CLI::Option* const target =
      command
          .add_option_function<std::vector<std::string>>(
              "--target", choose, fmt::format("Run only these lanes: {}", fmt::join(names, ", ")))
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(CLI::IsMember(names))
          ->option_text("LANE,...");
  command
      .add_flag_callback(
          "--all-lanes", [choose, names] { choose(names); },
          fmt::format("Run every lane, as a --time of {} or more does",
                      print_duration(time_for_all_lanes)))
      ->excludes(target);
}

template <class Bytes>
void add_mib_option(CLI::App& command, const char* name, std::optional<Bytes>& bytes, Bytes usual,
                    std::string_view meaning) {
  command
      .add_option_function<Bytes>(
          name, [&bytes](Bytes mib) { bytes = mib << 20U; },
          fmt::format("{} (default: {})", meaning, usual >> 20U))
      ->check(CLI::Range(std::int64_t{1}, max_mib))
      ->option_text("MIB");
}

void add_run_options(CLI::App& command, RunRequest& request) {
  add_bounds(command, request.agenda);
  add_lanes(command, request.agenda);
  repro::add_judge_option(command, request.agenda.judged);
  command
      .add_option("--jobs", request.limits.jobs,
                  "Workers at once (default: one per core, within a CPU quota)")
      ->check(CLI::Range(std::size_t{1}, max_jobs))
      ->option_text("N");
  add_mib_option(command, "--worker-memory", request.limits.worker_memory_bytes,
                 Resources{}.worker_memory_bytes, "A worker that grows past this is a finding");
  add_mib_option(command, "--min-free-disk", request.limits.min_free_disk_bytes,
                 Resources{}.min_free_disk_bytes, "Stop when less than this is free");
  command.add_option("--seed", request.seed, "Where the random choices start (default: anywhere)")
      ->option_text("S");
  command.add_flag_callback(
      "--unguided", [&request] { request.guidance = Guidance::none; },
      "Add nothing to the corpus, to measure the generator without coverage guidance");
  add_junit_option(command, request.junit);
}

template <class Path>
void add_folder(CLI::App& command, Path& folder) {
  command.add_option("DIR", folder, "A campaign's folder")->required()->option_text(" ");
}

class Tool {
 public:
  Tool() {
    app_.footer(examples);
    app_.require_subcommand(1);
    run_.seed = std::random_device()();
    recheck_.options.seed = std::random_device()();
    add_run();
    add_resume();
    add_report();
    add_recheck();
    add_merge();
  }

  int run(int argc, char** argv) {
    run_.command_line.assign(argv + 1, argv + argc);
    if (const auto status = parse_command_line(app_, argc, argv)) return *status;
    if (only_list_lanes_) {
      list_lanes(run_);
      return EXIT_SUCCESS;
    }
    drop_instrument_variables();
    return exit_status_of(chosen_());
  }

 private:
  template <class Request>
  CLI::App& add_command(const char* name, const char* description, const Request& request,
                        Verdict (*command)(const Request&, Format)) {
    CLI::App& parser = *app_.add_subcommand(name, description);
    parser.add_flag_callback(
        "--json", [this] { format_ = Format::json; },
        "Print one JSON object, and nothing else, on stdout");
    parser.callback([this, &request, command] {
      chosen_ = [this, &request, command] { return command(request, format_); };
    });
    return parser;
  }

  void add_run() {
    CLI::App& command =
        add_command("run", "Fuzz the collector, and minimise what fails", run_, run_command);
    add_run_options(command, run_);
    command
        .add_option(
            "--out", run_.folder,
            "A new or empty folder, or a campaign to go on with (default: under campaigns/)")
        ->option_text("DIR");
    command.add_flag("--list-lanes", only_list_lanes_, "Only print the lanes that would run");
  }

  void add_resume() {
    CLI::App& command =
        add_command("resume", "Go on with a campaign from where it stopped", run_, run_command);
    command.preparse_callback([this](std::size_t /*arguments*/) { run_.must_exist = true; });
    add_folder(command, run_.folder);
    add_run_options(command, run_);
  }

  void add_report() {
    CLI::App& command =
        add_command("report", "Sum up a campaign, and write its page", report_, report_command);
    add_folder(command, report_.folder);
    command
        .add_option("--html", report_.page, "Where to write the page (default: DIR/report.html)")
        ->option_text("FILE");
    command.add_flag("--coverage", report_.measure_coverage,
                     "Measure the corpus's line coverage anew, on this build");
    add_junit_option(command, report_.junit);
  }

  void add_recheck() {
    CLI::App& command =
        add_command("recheck", "Say of each finding whether this build has fixed it", recheck_,
                    recheck_command);
    add_folder(command, recheck_.folder);
    command.add_option("--finding", recheck_.findings, "Only this one, by its folder's name")
        ->allow_extra_args(false)
        ->option_text("NAME");
    command
        .add_option("--schedules", recheck_.options.schedules,
                    "Fresh schedules (default: as many as each finding needs)")
        ->check(CLI::Range(std::uint64_t{1}, repro::max_schedules))
        ->option_text("N");
    command.add_option("--seed", recheck_.options.seed, "Of the schedules (default: any)")
        ->option_text("S");
    add_junit_option(command, recheck_.junit);
  }

  void add_merge() {
    CLI::App& command =
        add_command("merge", "Join campaigns into one folder", merge_, merge_command);
    command.add_option("DIR", merge_.parts, "Campaigns' folders, which are left as they are")
        ->required()
        ->option_text("...");
    command
        .add_option("--out", merge_.folder,
                    "A new or empty folder, or a campaign to add to (default: under campaigns/)")
        ->option_text("DIR");
    add_junit_option(command, merge_.junit);
  }

  CLI::App app_{"Fuzzes Midden's collector.", "midden-fuzz"};
  RunRequest run_;
  ReportRequest report_;
  RecheckRequest recheck_;
  MergeRequest merge_;
  Format format_ = Format::text;
  bool only_list_lanes_ = false;
  std::function<Verdict()> chosen_;
};

}  // namespace
}  // namespace midden::fuzz

int main(int argc, char** argv) {
  return midden::run_tool("midden-fuzz", [&] { return midden::fuzz::Tool().run(argc, argv); });
}
