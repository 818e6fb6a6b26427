#include "bench/driver/targets.h"

#include <fmt/format.h>

#include <map>

#include "bench/driver/judgement.h"

namespace midden::bench {
namespace {

constexpr double target_noise = 0.05;

struct Target {
  std::string metric;
  double greatest_ratio;
  std::string rival_role;
  const Entrant* rival;
};

std::vector<Target> targets_of(const Race& race) {
  const std::map<std::string, double> wall_ratios{
      {"ring", 0.67}, {"ring2", 0.67}, {"retain", 0.67}, {"trees", 0.8}, {"table", 1.0}};
  const char* const role = "the fastest collecting peer";
  const Entrant* const fastest = race.fastest_of(PeerKind::collecting);
  std::vector<Target> targets{
      {wall_metric, wall_ratios.at(race.row()), role, fastest},
      {"peak_rss_bytes", 1, role, fastest},
      {"max_pause_ms", 0.5, role, fastest},
      {wall_metric, 1 + target_noise, "mimalloc", race.fastest_of(PeerKind::manual)}};
  if (race.row() == "retain") {
    targets.push_back({"first_pause_ms", 0.1, "Java with a 16 MB young generation",
                       race.least_in("first_pause_ms", java_16_mb_young)});
  }
  return targets;
}

Check judge_target(const Target& target, const Race& race) {
  if (target.rival == nullptr) {
    return {Verdict::vacuous, race.row(), target.metric, "no figure for " + target.rival_role};
  }
  const Series& rival = *target.rival->series;
  Check check = judge({.why = "Against " + target.rival_role,
                       .subject = {race.row()},
                       .metric = target.metric,
                       .measure = Measure::ratio,
                       .threshold = {Relation::at_most, target.greatest_ratio},
                       .noise = target_noise},
                      {race.midden(), rival}, default_confidence);
  check.detail = fmt::format("against {}, {}", rival.arm.label(), check.detail);
  return check;
}

}  // namespace

std::vector<Check> judge_targets(const Race& race) {
  std::vector<Check> checks;
  for (const Target& target : targets_of(race)) checks.push_back(judge_target(target, race));
  return checks;
}

}  // namespace midden::bench
