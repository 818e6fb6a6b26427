// Runs one row on Midden and on every variant of every peer, and reports the figures.

#pragma once

#include <functional>
#include <span>

#include "bench/driver/experiment.h"
#include "bench/driver/peer.h"

namespace midden::bench {

inline constexpr const char* wall_metric = "wall_ms";

// The runs of one variant of one peer.
struct PeerResult {
  const Peer& peer;
  const PeerVariant& variant;
  const Series& series;
};

class PeerComparison {
 public:
  // Peers that are not built are not run, but the table and the plot show them as missing.
  PeerComparison(const Arm& midden, std::span<const Peer> peers);

  Verdict run(std::size_t rounds, Report& report) {
    return experiment_.run(rounds, WarmUp::once, report);
  }

  const Series& midden() const { return experiment_.series().front(); }

  // These three rank the results by their medians, and return null if none is eligible.
  const PeerResult* least(const std::string& metric,
                          const std::function<bool(const PeerResult&)>& is_eligible) const;
  const PeerResult* fastest_of(const Peer& peer) const;
  const PeerResult* fastest_of(PeerKind kind) const;

  // The JSON has every variant, and the table only each peer's fastest. Both throw
  // std::runtime_error if a worker reported no wall time.
  Json json() const;
  Table table() const;

 private:
  std::span<const Peer> peers_;
  std::list<Worker> workers_;
  Experiment experiment_;
  std::vector<PeerResult> results_;
};

}  // namespace midden::bench
