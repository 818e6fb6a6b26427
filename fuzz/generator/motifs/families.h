// Every motif, and how often it comes. Each family has a file.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "fuzz/generator/writer.h"

namespace midden::fuzz::motifs {

struct Motif {
  void (*add)(Writer&);
  std::array<std::uint32_t, all_targets.size()> weights;  // midgc, lifecycle
  // A motif that needs rare settings weighs this much more where it has them.
  std::uint32_t (*extra_weight)(const repro::HeapSettings&) = nullptr;
};

std::span<const Motif> of_graphs();
std::span<const Motif> of_lifetimes();
std::span<const Motif> of_pacing();

}  // namespace midden::fuzz::motifs
