#include "bench/driver/race_output.h"

#include <array>
#include <stdexcept>

#include "bench/driver/comparison.h"
#include "bench/driver/plot.h"
#include "bench/driver/text.h"
#include "midden/config.h"

namespace midden::bench {
namespace {

constexpr std::array peer_metrics{wall_metric, "first_pause_ms", "max_pause_ms", "total_pause_ms",
                                  "peak_rss_bytes"};

// Midden's wall time over the entrant's.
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

Names cells_of_medians(Names cells, const Series& series) {
  for (const char* const metric : peer_metrics) cells.push_back(series.print_median(metric));
  return cells;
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

}  // namespace

Json json_of(const Race& race) {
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

}  // namespace midden::bench
