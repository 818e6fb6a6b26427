#include "fuzz/generator/style.h"

#include <span>

namespace midden::fuzz {
namespace {

using repro::Op;

// There is no default case, so a new op does not compile until it has a weight.
std::uint32_t usual_weight(Op op, Target target) {
  const bool lifecycle = target == Target::lifecycle;
  switch (op) {
    case Op::alloc:
    case Op::store:
    case Op::minor: return 24;
    case Op::drop:
    case Op::major:
    case Op::move: return 12;
    case Op::compact:
    case Op::load: return 8;
    case Op::bush:
    case Op::cas:
    case Op::copy:
    case Op::ephemeron:
    case Op::fill:
    case Op::id:
    case Op::list:
    case Op::poll:
    case Op::weak: return 4;
    case Op::finalize:
    case Op::finalizer: return lifecycle ? 10 : 4;
    case Op::attach:
    case Op::detach:
    case Op::release: return lifecycle ? 10 : 2;
    case Op::cancel:
    case Op::destroy_heap:
    case Op::queue_finalizers: return lifecycle ? 4 : 1;
    case Op::allow:
    case Op::chain:
    case Op::charge:
    case Op::enter_native:
    case Op::external_object:
    case Op::find:
    case Op::garbage:
    case Op::idle:
    case Op::immediate:
    case Op::leave_native:
    case Op::own:
    case Op::tag:
    case Op::thin:
    case Op::tree:
    case Op::yield: return 2;
    case Op::await:
    case Op::cancel_thread:
    case Op::end:
    case Op::exit_thread:
    case Op::explain:
    case Op::fill_nursery:
    case Op::forbid:
    case Op::fork:
    case Op::oversize:
    case Op::peek_id:
    case Op::refund:
    case Op::repeat:
    case Op::ring:
    case Op::scatter:
    case Op::signal:
    case Op::stall:
    case Op::test_cancel:
    case Op::walk: break;
  }
  return 1;
}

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
    weight = usual_weight(Op{op++}, target);
  swarm(style.op_weights, random);
  swarm(style.shape_weights, random);
  swarm(style.root_weights, random);
  return style;
}

}  // namespace midden::fuzz
