// midden-bench: the command line.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <functional>

#include "bench/commands/commands.h"
#include "bench/driver/objective.h"
#include "bench/driver/worker.h"
#include "support/command_line.h"
#include "support/installation.h"
#include "support/verdict.h"

namespace midden::bench {
namespace {

constexpr const char* examples = R"(Examples:
  midden-bench list                               the rows, metrics, settings and probes
  midden-bench run retain churn_alloc             measure two rows
  midden-bench run pause --set nursery=4m --json
  midden-bench compare HEAD                       price the working tree against a commit
  midden-bench compare --sweep nursery=16m,4m,1m --rows retain,interp
  midden-bench peers --plot peers.svg             beside Boehm, Java and mimalloc
  midden-bench peers retain --repeat 15 --check   fail if a target is missed
  midden-bench explain ci/objectives/NAME.json    read an objective back, before committing it
  midden-bench gate ci/objectives/NAME.json
  midden-bench ratchet
  midden-bench ratchet --pin --reason "Survivors are tenured sooner"

Exit status: 0 pass, 1 fail, 2 bad usage, input or environment, 3 vacuous (something was not shown).)";

class CommandLine {
 public:
  CommandLine() {
    app_.footer(examples);
    app_.require_subcommand(1);
    add_run();
    add_compare();
    add_peers();
    add_gate();
    add_ratchet();
    add_command("explain", "Say what an objective demands, and run nothing",
                [this] { return explain_objective(gate_.objective); })
        .add_option("objective", gate_.objective, "Its file")
        ->required();
    add_command("list", "Name the rows, metrics, settings and probes", list_catalogue);
  }

  int execute(int argc, char** argv) {
    if (const auto status = parse_command_line(app_, argc, argv)) return *status;
    const Report report = run_chosen();
    fmt::print("{}", json_ ? print_json(json_of(report)) + '\n' : print_report(report));
    if (!report.error.empty()) throw std::runtime_error(report.error);
    return exit_status_of(report.verdict());
  }

 private:
  Report run_chosen() const try { return chosen_(); } catch (const RowFailure& failure) {
    return {.checks = {failure.check()}};
  }

  CLI::App& add_command(const char* name, const char* purpose, std::function<Report()> action) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    command.add_flag("--json", json_, "Print one JSON object, and nothing else, on stdout");
    return command;
  }

  static void add_names(CLI::App& command, const char* option, Names& names, const char* meaning) {
    command.add_option(option, names, meaning)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->option_text("A,B");
  }

  static CLI::Option* add_settings(CLI::App& command, Names& settings, const char* meaning) {
    return command.add_option("--set", settings, meaning)
        ->allow_extra_args(false)
        ->option_text("NAME=VALUE");
  }

  static void add_pairs(CLI::App& command, auto& pairs, const char* meaning) {
    command.add_option("--pairs", pairs, meaning)
        ->check(CLI::Range(min_pairs, max_pairs))
        ->option_text("N");
  }

  static void add_cache(CLI::App& command, std::filesystem::path& cache) {
    cache = cache_dir() / "bench-cache";
    command.add_option("--cache", cache, "Where builds are kept (default: " + cache.string() + ")")
        ->option_text("DIR");
  }

  void add_run() {
    CLI::App& command =
        add_command("run", "Measure rows of this build", [this] { return run_rows(run_); });
    command.add_option("rows", run_.rows, "Rows, or the groups promotion, pause, classic and all")
        ->delimiter(',')
        ->required();
    add_settings(command, run_.settings, "Change a setting of the heap");
    add_names(command, "--metrics", run_.metrics, "The table's columns; --json has them all");
    command.add_option("--repeat", run_.repeats, "Give the medians of this many runs")
        ->check(CLI::Range(std::size_t{1}, max_pairs))
        ->option_text("N");
    command.add_flag("--instructions", run_.instructions, "Count instructions, by Cachegrind");
  }

  void add_compare() {
    CLI::App& command =
        add_command("compare", "Price the working tree against a commit, or sweep a setting",
                    [this] { return compare(compare_); });
    command.add_option("revision", compare_.revision, "The baseline (default: --sweep's first)");
    command.add_option("--sweep", compare_.sweep, "Run the working tree with each of these values")
        ->option_text("NAME=A,B,C");
    add_settings(command, compare_.settings, "Change a setting, in the working tree only");
    add_names(command, "--rows", compare_.rows, "Rows or groups (default: promotion)");
    add_names(command, "--metrics", compare_.metrics, "What to compare");
    add_pairs(command, compare_.pairs, "Runs of each side (default: 10)");
    const auto limit_steal = [this](std::size_t limit_ms) {
      compare_.steal_limit = {std::chrono::milliseconds(limit_ms)};
    };
    command
        .add_option_function<std::size_t>("--max-stolen-ms", limit_steal,
                                          "Make a run again if a hypervisor stole more from it")
        ->check(CLI::Range(std::size_t{0}, max_steal_limit_ms))
        ->option_text("MS");
    command.add_flag("--instructions", compare_.instructions, "Count instructions, by Cachegrind");
    add_cache(command, compare_.cache);
  }

  void add_peers() {
    CLI::App& command = add_command("peers", "Measure this build beside Boehm, Java and mimalloc",
                                    [this] { return race_peers(peers_); });
    command
        .add_option("rows", peers_.rows, "Of ring, ring2, retain, trees and table (default: all)")
        ->delimiter(',');
    add_settings(command, peers_.settings, "Change a setting of Midden's heap");
    command.add_option("--repeat", peers_.repeats, "Runs of each side, at least 3 (default: 5)")
        ->check(CLI::Range(min_pairs, max_pairs))
        ->option_text("N");
    command.add_option("--plot", peers_.plot, "Draw the figures, by gnuplot")
        ->option_text("FILE.svg");
    command.add_flag("--check", peers_.check_targets, "Pass only if every target is met");
  }

  void add_gate() {
    CLI::App& command = add_command("gate", "Hold the working tree to a committed objective",
                                    [this] { return gate(gate_); });
    command.add_option("objective", gate_.objective, "Its file")->required();
    add_names(command, "--rows", gate_.rows, "A partial run, of these rows or groups");
    add_pairs(command, gate_.pairs, "A partial run, of this many pairs");
    add_cache(command, gate_.cache);
  }

  void add_ratchet() {
    CLI::App& command = add_command("ratchet", "Check that no pinned counter has risen",
                                    [this] { return ratchet(ratchet_); });
    ratchet_.file = shared_data("ratchet.json");
    command.add_option("--file", ratchet_.file, "The pins (default: bench/ratchet.json)")
        ->option_text("FILE");
    add_names(command, "--rows", ratchet_.rows, "Rows or groups (default: all that are pinned)");
    CLI::Option* const pin =
        command.add_flag("--pin")->description("Pin the counters as they are now");
    pin->excludes(add_settings(command, ratchet_.settings, "Try a setting against the pins"));
    pin->needs(command.add_option("--reason", ratchet_.pin_reason, "Why they changed")
                   ->needs(pin)
                   ->option_text("TEXT"));
  }

  CLI::App app_{"Measures Midden's collector.", "midden-bench"};
  std::function<Report()> chosen_;
  bool json_ = false;
  RunRequest run_;
  CompareRequest compare_;
  PeersRequest peers_;
  GateRequest gate_;
  RatchetRequest ratchet_;
};

}  // namespace
}  // namespace midden::bench

int main(int argc, char** argv) {
  return midden::run_tool("midden-bench",
                          [&] { return midden::bench::CommandLine().execute(argc, argv); });
}
