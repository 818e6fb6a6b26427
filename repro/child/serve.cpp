#include "repro/child/serve.h"

#include <fmt/core.h>
#include <getopt.h>

#include <array>
#include <cstdlib>
#include <string>

#include "repro/child/last_words.h"
#include "repro/child/monitor.h"
#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "repro/scenario/reschedule.h"
#include "support/raw_output.h"
#include "support/signal_guard.h"

namespace midden::repro {
namespace {

struct Request {
  std::string path;
  bool json = false;
  MonitorOptions monitor;
  std::uint64_t schedules = 0;  // zero means only the scenario's own schedule
  std::uint64_t first_seed = 0;
};

Request parse_request(int argc, char** argv) {
  constexpr auto options =
      std::to_array<option>({{"json", no_argument, nullptr, 'j'},
                             {"trace", no_argument, nullptr, 't'},
                             {"relocations", no_argument, nullptr, 'r'},
                             {"stop-at-line", required_argument, nullptr, 'l'},
                             {"stop-at-cycle", required_argument, nullptr, 'c'},
                             {"choices", no_argument, nullptr, 'C'},
                             {"timeline", no_argument, nullptr, 'T'},
                             {"draw", required_argument, nullptr, 'd'},
                             {"schedules", required_argument, nullptr, 'n'},
                             {"first-seed", required_argument, nullptr, 's'},
                             {}});
  constexpr const char* misuse = "this program is started by midden-repro: run that instead";
  Request request;
  for (int key = 0; (key = getopt_long(argc, argv, "", options.data(), nullptr)) != -1;) {
    switch (key) {
      case 'j': request.json = request.monitor.heartbeats = true; break;
      case 't': request.monitor.trace = true; break;
      case 'r': request.monitor.relocations = true; break;
      case 'l': request.monitor.stop_at_line = std::strtoull(optarg, nullptr, 10); break;
      case 'c': request.monitor.stop_at_cycle = std::strtoull(optarg, nullptr, 10); break;
      case 'C': request.monitor.recording = Recording::choices; break;
      case 'T': request.monitor.recording = Recording::timeline; break;
      case 'd': request.monitor.drawn_cycle = std::strtoull(optarg, nullptr, 10); break;
      case 'n': request.schedules = std::strtoull(optarg, nullptr, 10); break;
      case 's': request.first_seed = std::strtoull(optarg, nullptr, 10); break;
      default: throw InputError(misuse);
    }
  }
  if (optind != argc - 1) throw InputError(misuse);
  request.path = argv[optind];
  return request;
}

int run_and_tell(const ScenarioFile& file, const Request& request, const LinkedRunner& runner) {
  if (request.json) {
    arrange_last_words(runner.probes_so_far);
    guard_against_outside_signals();
  }
  Monitor monitor(file, request.monitor);
  const Outcome outcome = runner.run(file.scenario, &monitor);
  cancel_last_words();

  write_raw(STDOUT_FILENO, request.json ? print_outcome(outcome) + "\n"
                                        : describe_run(file, outcome, runner.flavour));
  const int status = request.json ? 0 : exit_status_of(outcome.verdict());
  // A run with a finding was abandoned and has leaked its heaps, so skip the leak check. Any other
  // run returns from main, where LeakSanitizer checks it.
  if (outcome.finding) std::_Exit(status);
  return status;
}

}  // namespace

int serve(int argc, char** argv, const LinkedRunner& runner) try {
  const Request request = parse_request(argc, argv);
  const ScenarioFile file = load_scenario(request.path);
  if (request.schedules == 0) return run_and_tell(file, request, runner);
  ScenarioFile variant = file;
  for (std::uint64_t i = 0; i != request.schedules; ++i) {
    variant.scenario = rescheduled(file.scenario, request.first_seed + i);
    run_and_tell(variant, request, runner);
  }
  return 0;
} catch (const InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return exit_no_verdict;
}

}  // namespace midden::repro
