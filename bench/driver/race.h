// One row, run in turn on Midden and on every variant of every peer.

#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "bench/driver/experiment.h"
#include "bench/driver/peer.h"

namespace midden::bench {

inline constexpr const char* wall_metric = "wall_ms";

struct Entrant {
  const Peer* peer;
  const PeerVariant* variant;
  const Series* series;
};

class Race {
 public:
  // Runs it, without the peers that are not built. Throws as Worker does.
  Race(const Arm& midden, std::span<const Peer> peers, std::size_t rounds);

  Race(const Race&) = delete;
  Race& operator=(const Race&) = delete;

  const std::string& row() const { return midden().arm.row; }
  const Series& midden() const { return experiment_.series().front(); }
  const std::vector<Entrant>& entrants() const { return entrants_; }
  std::vector<Check> flaws() const { return experiment_.flaws(); }

  // These go by medians, and give null if there is no such entrant.
  const Entrant* fastest_of(const Peer& peer) const;
  const Entrant* fastest_of(PeerKind kind) const;
  const Entrant* least_in(const std::string& metric, const std::string& variant_name) const;

 private:
  std::list<Worker> workers_;
  Experiment experiment_;
  std::vector<Entrant> entrants_;
};

}  // namespace midden::bench
