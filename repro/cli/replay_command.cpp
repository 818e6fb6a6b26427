#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "repro/cli/commands.h"
#include "repro/cli/json_output.h"
#include "repro/cli/replay.h"
#include "repro/report/report.h"
#include "support/junit.h"

namespace midden::repro {
namespace {

std::string describe(const Replay& replay, std::uint64_t seed) {
  if (replay.verdict() == Verdict::vacuous) {
    return describe_vacuity(replay.file, replay.reasons_for_vacuity);
  }
  std::string text = describe_run(replay.culprit(), replay.outcome, replay.flavour);
  if (replay.runs == 1) return text;
  if (replay.schedules != 0) {
    return text +
           fmt::format(
               fmt::runtime(replay.outcome.finding
                                ? "  its own schedule passes; this was schedule {} of --seed {}\n"
                                : "  summed over its own schedule and {} others, from --seed {}\n"),
               replay.schedules, seed);
  }
  return text + (replay.outcome.finding ? fmt::format("  this was run {}\n", replay.runs)
                                        : fmt::format("  summed over {} runs\n", replay.runs));
}

std::string summarize(const std::vector<Replay>& replays) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(replays, verdict, &Replay::verdict);
  };
  return fmt::format("{} files: {} passed, {} failed, {} vacuous\n", replays.size(),
                     count(Verdict::pass), count(Verdict::fail), count(Verdict::vacuous));
}

TestSuite test_suite_of(const std::vector<Replay>& replays, std::uint64_t seed) {
  TestSuite suite{"midden-repro", {{"seed", std::to_string(seed)}}};
  for (const Replay& replay : replays) {
    const std::string report = describe(replay, seed);
    suite.cases.push_back(
        {replay.file.name, replay.verdict(), report.substr(0, report.find('\n')), report});
  }
  return suite;
}

}  // namespace

Verdict replay_files(const ReplayOptions& options) {
  // Bad input is refused before anything runs.
  std::vector<ScenarioFile> files(options.files.size());
  std::ranges::transform(options.files, files.begin(), load_scenario);

  Replayer replayer(options);
  std::vector<Replay> replays;
  Verdict verdict = Verdict::pass;
  for (ScenarioFile& file : files) {
    const Replay& replay = replays.emplace_back(replayer.replay(std::move(file)));
    verdict = worse_of(verdict, replay.verdict());
    if (!options.json) fmt::print("{}", describe(replay, options.seed));
  }

  if (options.json) {
    fmt::print("{}\n", replay_json(verdict, replays, options.flavour));
  } else if (replays.size() > 1) {
    fmt::print("{}", summarize(replays));
  }
  options.junit.write(test_suite_of(replays, options.seed));
  return verdict;
}

}  // namespace midden::repro
