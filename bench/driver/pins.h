// The ratchet's file: for each row, the counters that may fall but not rise.

#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "bench/driver/worker.h"

namespace midden::bench {

// The part of a run that is the same on every machine.
struct Footprint {
  std::string checksum;
  std::map<std::string, double> costs{};
  std::set<std::string> probes{};  // those that fired

  bool operator==(const Footprint&) const = default;
};

Footprint footprint_of(const Sample& sample, const Catalogue& catalogue);

struct Pin {
  Footprint footprint;
  std::string reason;  // for its last change
};

using Pins = std::map<std::string, Pin>;  // by row

// These throw std::runtime_error.
Pins read_pins(const std::filesystem::path& path);
void write_pins(const std::filesystem::path& path, const Pins& pins);

}  // namespace midden::bench
