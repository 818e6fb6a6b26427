#include "bench/driver/peer_comparison.h"

#include "bench/driver/comparison.h"

namespace midden::bench {
namespace {

constexpr std::array peer_metrics{wall_metric, "first_pause_ms", "max_pause_ms", "total_pause_ms",
                                  "peak_rss_bytes"};

Estimate wall_ratio(Pairing sides) {
  const auto comparison = compare_on(sides, wall_metric, default_confidence);
  if (!comparison) throw std::runtime_error("wall time " + explain_unmeasured(sides, wall_metric));
  return comparison->ratio;
}

Json json_with_medians(Json json, const Series& series) {
  json["checksum"] = series.checksum();
  for (const char* const metric : peer_metrics) json[metric] = series.median(metric);
  return json;
}

Names cells_with_medians(Names cells, const Series& series) {
  for (const char* const metric : peer_metrics) cells.push_back(series.print_median(metric));
  return cells;
}

}  // namespace

PeerComparison::PeerComparison(const Arm& midden, std::span<const Peer> peers) : peers_(peers) {
  experiment_.add(midden);
  for (const Peer& peer : peers) {
    if (!peer.is_built()) continue;
    for (const PeerVariant& variant : peer.variants) {
      workers_.push_back(peer.worker_for(variant, midden.worker->catalogue));
      results_.push_back({peer, variant, experiment_.add({&workers_.back(), midden.row})});
    }
  }
}

const PeerResult* PeerComparison::least(
    const std::string& metric, const std::function<bool(const PeerResult&)>& is_eligible) const {
  const PeerResult* best = nullptr;
  for (const PeerResult& result : results_) {
    const std::optional<double> median = result.series.median(metric);
    if (!median || !is_eligible(result)) continue;
    if (best == nullptr || median < best->series.median(metric)) best = &result;
  }
  return best;
}

const PeerResult* PeerComparison::fastest_of(const Peer& peer) const {
  return least(wall_metric, [&](const PeerResult& result) { return &result.peer == &peer; });
}

const PeerResult* PeerComparison::fastest_of(PeerKind kind) const {
  return least(wall_metric, [&](const PeerResult& result) { return result.peer.kind == kind; });
}

Json PeerComparison::json() const {
  Json row = {{"name", midden().row},
              {"ratio_to_best_peer", nullptr},
              {"ratio_interval", nullptr},
              {"best_peer", nullptr},
              {"midden", json_with_medians({}, midden())},
              {"peers", Json::array()}};
  if (const PeerResult* const best = fastest_of(PeerKind::collecting)) {
    const Estimate ratio = wall_ratio({midden(), best->series});
    row["ratio_to_best_peer"] = ratio.value;
    row["ratio_interval"] = {{"low", ratio.low}, {"high", ratio.high}};
    row["best_peer"] = {{"name", best->peer.name}, {"variant", best->variant.name}};
  }
  for (const PeerResult& result : results_) {
    const Json entry = {{"name", result.peer.name},
                        {"variant", result.variant.name},
                        {"environment", result.variant.environment},
                        {"collects", result.peer.kind == PeerKind::collecting},
                        {"fastest_variant", &result == fastest_of(result.peer)},
                        {"ratio", wall_ratio({midden(), result.series})}};
    row["peers"].push_back(json_with_medians(entry, result.series));
  }
  return row;
}

Table PeerComparison::table() const {
  Table table{{midden().row, "fastest with"}, cells_with_medians({"Midden", ""}, midden())};
  table.front().insert(table.front().end(), peer_metrics.begin(), peer_metrics.end());
  table.front().emplace_back("Midden's time over it");
  for (const Peer& peer : peers_) {
    Names& cells = table.emplace_back(Names{peer.name, "missing"});
    if (const PeerResult* const result = fastest_of(peer)) {
      cells = cells_with_medians({peer.name, result->variant.name}, result->series);
      cells.push_back(print_estimate(wall_ratio({midden(), result->series}), "ratio"));
      if (result == fastest_of(PeerKind::collecting)) cells.emplace_back("<- the best peer");
    }
  }
  return table;
}

}  // namespace midden::bench
