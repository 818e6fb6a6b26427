#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>

#include "gc/bench/commands/commands.h"
#include "gc/bench/driver/comparison.h"
#include "gc/bench/driver/objective.h"
#include "gc/bench/driver/plot.h"
#include "gc/bench/driver/race.h"
#include "gc/bench/driver/targets.h"
#include "gc/bench/driver/text.h"
#include "midden/config.h"
#include "repro/launch/launcher.h"

namespace midden::bench {
namespace {

constexpr const char* own_name = "Midden";
constexpr std::array peer_metrics{wall_metric, "first_pause_ms", "max_pause_ms", "total_pause_ms",
                                  "peak_rss_bytes"};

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

// Midden's wall time over the entrant's. Throws if a worker gave none.
Estimate wall_ratio(const Race& race, const Entrant& entrant) {
  const Pairing sides{race.midden(), *entrant.series};
  const auto comparison = compare_on(sides, wall_metric, default_confidence);
  if (!comparison) throw std::runtime_error("wall time " + explain_unmeasured(sides, wall_metric));
  return comparison->ratio;
}

Json json_of_medians(const Series& series) {
  Json json = {{"checksum", series.samples.front().checksum}};
  for (const char* const metric : peer_metrics) {
    const std::optional<double> median = series.median(metric);
    json[metric] = median ? json_number(*median) : Json();
  }
  return json;
}

Json json_of_race(const Race& race) {
  Json row = {{"name", race.row()},
              {"ratio_to_best_peer", nullptr},
              {"ratio_interval", nullptr},
              {"best_peer", nullptr},
              {"midden", json_of_medians(race.midden())},
              {"peers", Json::array()}};
  if (const Entrant* const best = race.fastest_of(PeerKind::collecting)) {
    const Estimate ratio = wall_ratio(race, *best);
    row["ratio_to_best_peer"] = ratio.value;
    row["ratio_interval"] = {{"low", ratio.low}, {"high", ratio.high}};
    row["best_peer"] = {{"name", best->peer->name}, {"variant", best->variant->name}};
  }
  for (const Entrant& entrant : race.entrants()) {
    Json entry = {{"name", entrant.peer->name},
                  {"variant", entrant.variant->name},
                  {"environment", entrant.variant->environment},
                  {"collects", entrant.peer->kind == PeerKind::collecting},
                  {"fastest_variant", &entrant == race.fastest_of(*entrant.peer)},
                  {"ratio", json_of(wall_ratio(race, entrant))}};
    entry.update(json_of_medians(*entrant.series));
    row["peers"].push_back(entry);
  }
  return row;
}

Names cells_of_medians(Names cells, const Series& series) {
  for (const char* const metric : peer_metrics) {
    const std::optional<double> median = series.median(metric);
    const std::string unit = series.arm.worker->catalogue().unit_of(metric);
    cells.push_back(median ? print_amount(*median, unit) : "-");
  }
  return cells;
}

// Each peer at its fastest. JSON has the other variants.
std::string print_race(const Race& race, std::span<const Peer> peers) {
  Table table{{race.row(), "fastest with"}, cells_of_medians({own_name, ""}, race.midden())};
  table.front().insert(table.front().end(), peer_metrics.begin(), peer_metrics.end());
  table.front().emplace_back("Midden's time over it");
  for (const Peer& peer : peers) {
    const Entrant* const entrant = race.fastest_of(peer);
    if (entrant == nullptr) {
      table.push_back({peer.name, "missing"});
      continue;
    }
    Names cells = cells_of_medians({peer.name, entrant->variant->name}, *entrant->series);
    cells.push_back(print_estimate(wall_ratio(race, *entrant), "ratio"));
    if (entrant == race.fastest_of(PeerKind::collecting)) cells.emplace_back("<- the best peer");
    table.push_back(cells);
  }
  return print_table(table) + '\n';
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

BarPanel panel_of(const char* title, const char* metric, double unit, const std::list<Race>& races,
                  std::span<const Peer> peers) {
  BarPanel panel{title};
  for (const Race& race : races) {
    BarGroup group{race.row(), {race.midden().median(metric)}};
    for (const Peer& peer : peers) {
      const Entrant* const entrant = race.fastest_of(peer);
      group.heights.push_back(entrant != nullptr ? entrant->series->median(metric) : std::nullopt);
    }
    for (std::optional<double>& height : group.heights) {
      if (height) *height /= unit;
    }
    panel.groups.push_back(group);
  }
  return panel;
}

void plot_races(const std::filesystem::path& svg_file, const std::list<Race>& races,
                std::span<const Peer> peers) {
  Names legend{own_name};
  for (const Peer& peer : peers)
    legend.push_back(peer.name + (peer.is_built() ? "" : " (missing)"));
  plot_bars(svg_file, legend,
            {panel_of("Wall time, ms (less is better)", wall_metric, 1, races, peers),
             panel_of("Longest pause, ms", "max_pause_ms", 1, races, peers),
             panel_of("Peak RSS, MiB", "peak_rss_bytes", mib, races, peers)});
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
  return {{Verdict::fail, midden.row, "run", failure.what()}};
}

}  // namespace

Report race_peers(const PeersRequest& request) {
  const Worker worker(own_name, repro::default_libexec_dir());
  const Names rows = rows_to_race(worker.catalogue(), request.rows);
  if (request.plot) require_plottable(*request.plot);
  const std::vector<Peer> peers = peers_in(repro::default_libexec_dir());

  Report report;
  std::list<Race> races;
  for (const std::string& row : rows) {
    report.add(run_race(races, {&worker, row, request.settings}, peers, request.repeats));
  }

  report.json = {{"rows", Json::array()}, {"missing", Json::array()}};
  std::vector<Check> targets;
  for (const Race& race : races) {
    report.json["rows"].push_back(json_of_race(race));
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
    report.checks.push_back({Verdict::fail, "", "plot", error.what()});
  }
  return report;
}

}  // namespace midden::bench
