// The other memory managers that Midden is measured against, and the settings that each is tried
// with. Their programs are in bench/peers/.

#pragma once

#include "bench/driver/worker.h"

namespace midden::bench {

enum class PeerKind : std::uint8_t { collecting, manual };

struct PeerVariant {
  std::string name;
  Names environment;  // each is NAME=value
};

struct Peer {
  std::string name;
  PeerKind kind;
  std::filesystem::path program;  // exists only if the peer was installed at build time
  std::vector<PeerVariant> variants;

  bool is_built() const { return exists(program); }
  // A peer cannot describe its rows and metrics, so its worker takes Midden's catalogue.
  Worker worker_for(const PeerVariant& variant, const Catalogue& catalogue) const;
};

// This variant gives Java a young generation as big as Midden's first nursery.
inline constexpr const char* java_16_mb_young = "-Xmn16m";

std::vector<Peer> peers_in(const std::filesystem::path& libexec_dir);

}  // namespace midden::bench
