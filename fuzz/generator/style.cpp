#include "fuzz/generator/style.h"

#include <span>

namespace midden::fuzz {
namespace {

// Sets about half of the weights to zero, and multiplies a few by four. One weight is left as it
// is, so that they are never all zero.
void swarm(std::span<std::uint32_t> weights, Random& random) {
  const std::size_t kept = random.weighted(weights);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (i != kept) weights[i] *= random.pick({0U, 0U, 0U, 0U, 1U, 1U, 1U, 1U, 4U});
  }
}

}  // namespace

Style draw_style(Target target, Random& random) {
  const bool lifecycle = target == Target::lifecycle;
  Style style{
      .target = target,
      // leaf, pair, record, wide, array, bytes, table, traced, anchored, foreign, tuple, mortal
      .shape_weights = {2, 6, 2, 2, 6, 2, 2, 2, 2, lifecycle ? 4U : 2U, 4, 2},
      // rooted, stack, handle, pin, global
      .root_weights = {8, 3, lifecycle ? 8U : 3U, 1, 5},
      .pool_size = random.pick<std::uint32_t>({2, 3, 3, 4, 4, repro::roots_per_kind}),
      .heap_count = lifecycle || random.one_in(8) ? random.between(1, repro::max_heaps) : 1,
      .max_bulk_count = random.pick({12U, 12U, 24U, 24U, 40U, 70U, 140U, 600U}),
      .threshold_odds = random.pick({2U, 4U, 8U, 16U}),
      .preemption_odds = random.pick({2U, 4U, 8U, 32U}) * (lifecycle ? 2 : 1),
  };
  for (std::uint8_t op = 0; std::uint32_t& weight : style.op_weights)
    weight = usual_weight(repro::Op{op++}, target);
  swarm(style.op_weights, random);
  swarm(style.shape_weights, random);
  swarm(style.root_weights, random);
  return style;
}

}  // namespace midden::fuzz
