// What "simpler" means. The minimiser only ever moves down this order, so it always ends.

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// Compared field by field, so the most important comes first.
struct Complexity {
  std::size_t steps = 0;
  std::size_t threads = 0;
  std::size_t faults = 0;
  // Preemptions written in the file tell a reader more than a seed does, however many they are.
  bool has_change_points = false;
  bool has_seed = false;
  std::uint64_t op_weight = 0;
  std::uint64_t preemptions = 0;
  std::uint64_t settings = 0;  // that differ from the defaults
  std::uint64_t kinds = 0;     // of roots, shapes, actions, orders and recurrences, summed
  std::uint64_t numbers = 0;   // operands, and the settings' distances from the defaults, summed
  std::uint64_t seed = 0;
  std::vector<std::uint8_t> root_indices{};

  std::strong_ordering operator<=>(const Complexity&) const = default;
};

Complexity complexity_of(const Scenario& scenario);

}  // namespace midden::repro
