#include <fmt/core.h>

#include <algorithm>

#include "repro/cli/output.h"
#include "repro/cli/replay.h"

namespace midden::repro {
namespace {

std::string describe(const Replay& replay, std::uint64_t seed) {
  if (replay.verdict() == Verdict::vacuous) {
    return describe_vacuity(replay.file, replay.reasons_for_vacuity);
  }
  std::string text = describe_run(replay.culprit(), replay.outcome, replay.flavour);
  if (replay.runs == 1) return text;
  const bool failed = replay.outcome.finding.has_value();
  if (replay.schedules == 0)
    return text +
           fmt::format(fmt::runtime(failed ? "  this was run {}\n" : "  summed over {} runs\n"),
                       replay.runs);
  const char* const note = failed
                               ? "  its own schedule passes; this was schedule {} of --seed {}\n"
                               : "  summed over its own schedule and {} others, from --seed {}\n";
  return text + fmt::format(fmt::runtime(note), replay.schedules, seed);
}

std::string summarize(const std::vector<Replay>& replays) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(replays, verdict, &Replay::verdict);
  };
  return fmt::format("{} files: {} passed, {} failed, {} vacuous\n", replays.size(),
                     count(Verdict::pass), count(Verdict::fail), count(Verdict::vacuous));
}

Json file_json(const Replay& replay) {
  Json json = {{"file", replay.file.name}, {"flavour", name_of(replay.flavour)}};
  json.update(json_of(replay.outcome));
  json["verdict"] = name_of(replay.verdict());
  json["finding"] = finding_json(replay.culprit(), replay.outcome, replay.flavour);
  json["reasons"] = replay.reasons_for_vacuity;
  json["runs"] = replay.runs;
  json["schedules"] = replay.schedules;
  return json;
}

Json totals_json(const std::vector<Replay>& replays) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  Outcome total;
  Json files = Json::array();
  for (const Replay& replay : replays) {
    // With one file, this gives that file's own digest.
    total.digest = total.digest * odd_multiplier + replay.outcome.digest;
    total.exercise += replay.outcome.exercise;
    total.probes += replay.outcome.probes;
    files.push_back(file_json(replay));
  }
  return {{"digest", print_digest(total.digest)},
          {"exercise", json_of(total.exercise)},
          {"probes", json_of(total.probes)},
          {"files", files}};
}

}  // namespace

Verdict replay_files(const ReplayOptions& options) {
  // Load every file first, so that bad input is refused before anything runs.
  std::vector<ScenarioFile> files(options.files.size());
  std::ranges::transform(options.files, files.begin(), load_scenario);

  Launcher launcher = options.launcher();
  std::vector<Replay> replays;
  TestSuite suite{"midden-repro", {{"seed", std::to_string(options.seed)}}};
  Verdict verdict = Verdict::pass;
  for (const ScenarioFile& file : files) {
    const Replay& replay = replays.emplace_back(replay_file(file, options, launcher));
    verdict = worse_of(verdict, replay.verdict());
    const std::string text = describe(replay, options.seed);
    suite.cases.push_back({file.name, replay.verdict(), text.substr(0, text.find('\n')), text});
    if (!options.json) fmt::print("{}", text);
  }

  if (options.json) print_json_result(verdict, options.flavour, totals_json(replays));
  if (!options.json && replays.size() > 1) fmt::print("{}", summarize(replays));
  options.junit.write(suite);
  return verdict;
}

}  // namespace midden::repro
