#include "bench/driver/race.h"

#include <fmt/format.h>

#include <limits>

namespace midden::bench {
namespace {

const Entrant* least_among(const std::vector<Entrant>& entrants, const std::string& metric,
                           auto is_eligible) {
  const Entrant* best = nullptr;
  double least = std::numeric_limits<double>::infinity();
  for (const Entrant& entrant : entrants) {
    const std::optional<double> median = entrant.series->median(metric);
    if (!is_eligible(entrant) || !median || *median >= least) continue;
    best = &entrant;
    least = *median;
  }
  return best;
}

}  // namespace

Race::Race(const Arm& midden, std::span<const Peer> peers, std::size_t rounds) {
  experiment_.add(midden);
  for (const Peer& peer : peers) {
    if (!peer.is_built()) continue;
    for (const PeerVariant& variant : peer.variants) {
      const Worker& worker = workers_.emplace_back(midden.worker->played_by(
          fmt::format("{} ({})", peer.name, variant.name), peer.command_for(variant)));
      entrants_.push_back({&peer, &variant, &experiment_.add({&worker, midden.row})});
    }
  }
  experiment_.run(rounds, WarmUp::once);
}

const Entrant* Race::fastest_of(const Peer& peer) const {
  return least_among(entrants_, wall_metric,
                     [&](const Entrant& entrant) { return entrant.peer == &peer; });
}

const Entrant* Race::fastest_of(PeerKind kind) const {
  return least_among(entrants_, wall_metric,
                     [&](const Entrant& entrant) { return entrant.peer->kind == kind; });
}

const Entrant* Race::least_in(const std::string& metric, const std::string& variant_name) const {
  return least_among(entrants_, metric,
                     [&](const Entrant& entrant) { return entrant.variant->name == variant_name; });
}

}  // namespace midden::bench
