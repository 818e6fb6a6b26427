// The other memory managers, and the settings under which each is tried. peers/ has their programs.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "bench/driver/names.h"

namespace midden::bench {

enum class PeerKind : std::uint8_t { collecting, manual };

struct PeerVariant {
  std::string name;
  Names environment;  // NAME=value
};

struct Peer {
  std::string name;
  PeerKind kind;
  std::filesystem::path program;  // built only if the peer was installed
  std::vector<PeerVariant> variants;

  bool is_built() const { return exists(program); }
  // What starts it, as env(1) takes it.
  Names command_for(const PeerVariant& variant) const;
};

// The variant of each of Java's collectors whose young generation is that of Midden's first cycle.
inline constexpr const char* java_16_mb_young = "-Xmn16m";

std::vector<Peer> peers_in(const std::filesystem::path& libexec_dir);

// The rows that every peer has.
Names peer_rows();

}  // namespace midden::bench
