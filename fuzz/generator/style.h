// The habits of one scenario: which ops, shapes and roots it uses, and how big it lets things get.
//
// Each scenario draws its own, and leaves many features out altogether (swarm testing). A mix of
// everything rarely builds deep state, because some op always undoes it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/step.h"

namespace midden::fuzz {

struct Style {
  Target target = Target::midgc;
  std::array<std::uint32_t, repro::op_table.size()> op_weights{};
  std::array<std::uint32_t, repro::shape_names.size()> shape_weights{};
  std::array<std::uint32_t, repro::root_kind_names.size()> root_weights{};
  std::uint32_t pool_size = 1;  // the roots of each kind in use; few, so that steps meet
  std::uint32_t heap_count = 1;
  std::uint32_t max_bulk_count = 1;   // the objects that one step may allocate
  std::uint32_t threshold_odds = 1;   // one length in this many lies at a threshold
  std::uint32_t preemption_odds = 1;  // one step in this many is preempted
};

Style draw_style(Target target, Random& random);

}  // namespace midden::fuzz
