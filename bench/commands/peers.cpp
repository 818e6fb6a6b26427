#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>

#include "bench/commands/commands.h"
#include "bench/driver/plot.h"
#include "bench/driver/race_output.h"
#include "bench/driver/targets.h"
#include "bench/driver/text.h"
#include "support/installation.h"

namespace midden::bench {
namespace {

Names rows_to_race(const Catalogue& catalogue, const Names& names) {
  const Names known = peer_rows();
  Names rows = catalogue.select_rows(names.empty() ? known : names);
  for (const std::string& row : rows) {
    if (std::ranges::count(known, row) != 0) continue;
    throw std::runtime_error(
        fmt::format("the peers have no row '{}'; theirs are {}", row, fmt::join(known, ", ")));
  }
  return rows;
}

std::string print_targets(const std::vector<Check>& targets) {
  constexpr std::array outcomes{"met", "MISSED", "unproven"};  // by verdict
  Table table;
  for (const Check& target : targets) {
    table.push_back({outcomes.at(static_cast<std::size_t>(target.verdict)), target.row,
                     target.metric, target.detail});
  }
  return fmt::format("{} of {} targets met; only --check makes them count in the verdict\n{}",
                     std::ranges::count(targets, Verdict::pass, &Check::verdict), targets.size(),
                     print_table(table));
}

// Adds the row to `races` only if its figures can be trusted.
std::vector<Check> run_race(std::list<Race>& races, const Arm& midden, std::span<const Peer> peers,
                            std::size_t rounds) try {
  const Race& race = races.emplace_back(midden, peers, rounds);
  if (std::vector<Check> flaws = race.flaws(); !flaws.empty()) {
    races.pop_back();
    return flaws;
  }
  if (race.fastest_of(PeerKind::collecting) == nullptr) {
    return {{Verdict::vacuous, midden.row, "peers", "no collecting peer is installed"}};
  }
  return {{Verdict::pass, midden.row, "checksum", "every peer gave Midden's"}};
} catch (const RowFailure& failure) {
  return {failure.check()};
}

}  // namespace

Report race_peers(const PeersRequest& request) {
  const Worker worker(own_name, default_libexec_dir());
  const Names rows = rows_to_race(worker.catalogue(), request.rows);
  if (request.plot) require_plottable(*request.plot);
  const std::vector<Peer> peers = peers_in(default_libexec_dir());

  Report report;
  std::list<Race> races;
  for (const std::string& row : rows) {
    report.add(run_race(races, {&worker, row, request.settings}, peers, request.repeats));
  }

  report.json = {{"rows", Json::array()}, {"missing", Json::array()}};
  std::vector<Check> targets;
  for (const Race& race : races) {
    report.json["rows"].push_back(json_of(race));
    report.text += print_race(race, peers);
    std::ranges::move(judge_targets(race), std::back_inserter(targets));
  }
  for (const Peer& peer : peers) {
    if (!peer.is_built()) report.json["missing"].push_back(peer.name);
  }
  if (!report.json["missing"].empty()) {
    report.text += "To add the missing peers: ci/setup peers && ci/build midden-bench\n\n";
  }
  report.json["targets"] = json_of(targets);
  if (request.check_targets) {
    report.add(targets);
  } else if (!targets.empty()) {
    report.text += print_targets(targets);
  }
  try {
    if (request.plot && !races.empty()) plot_races(*request.plot, races, peers);
  } catch (const std::runtime_error& error) {
    // The figures took minutes, so they are still reported.
    report.error = error.what();
  }
  return report;
}

}  // namespace midden::bench
