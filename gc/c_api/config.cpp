#include "config.h"

#include "bridge.h"
#include "growable.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

static_assert(same_value(MIDDEN_PROMOTION_MODE_ADAPTIVE, PromotionMode::adaptive) &&
              same_value(MIDDEN_PROMOTION_MODE_COPYING, PromotionMode::copying) &&
              same_value(MIDDEN_PROMOTION_MODE_TRACED, PromotionMode::traced));
static_assert(same_value(MIDDEN_ZEAL_UNIT_POINTS, ZealUnit::points) &&
              same_value(MIDDEN_ZEAL_UNIT_BYTES, ZealUnit::bytes));

// Calls `pair` with the C and C++ versions of each field that has the same type in both.
template <class CConfig, class CppConfig, class Pair>
void pair_plain_fields(CConfig& c, CppConfig& cpp, Pair pair) {
  pair(c.references.tag_mask, cpp.references.tag_mask);
  pair(c.references.tag, cpp.references.tag);
  pair(c.references.address_mask, cpp.references.address_mask);
  pair(c.heap_limit_bytes, cpp.heap_limit_bytes);
  pair(c.block_bytes, cpp.block_bytes);
  pair(c.large_object_bytes, cpp.large_object_bytes);
  pair(c.initial_nursery_bytes, cpp.initial_nursery_bytes);
  pair(c.min_nursery_bytes, cpp.min_nursery_bytes);
  pair(c.max_nursery_bytes, cpp.max_nursery_bytes);
  pair(c.tenuring_age, cpp.tenuring_age);
  pair(c.min_old_growth_bytes, cpp.min_old_growth_bytes);
  pair(c.old_growth_percent, cpp.old_growth_percent);
  pair(c.sparse_block_percent, cpp.sparse_block_percent);
  pair(c.compaction_reserve_percent, cpp.compaction_reserve_percent);
  pair(c.mark_stack_entries, cpp.mark_stack_entries);
  pair(c.scan_chunk_elements, cpp.scan_chunk_elements);
  pair(c.in_place_percent, cpp.in_place_percent);
  pair(c.sample_bytes, cpp.sample_bytes);
  pair(c.untraced_budget_bytes, cpp.untraced_budget_bytes);
  pair(c.dead_budget_bytes, cpp.dead_budget_bytes);
  pair(c.helper_wake_slots, cpp.helper_wake_slots);
  pair(c.range_blocks, cpp.range_blocks);
  pair(c.barrier_batch_slots, cpp.barrier_batch_slots);
  pair(c.compaction, cpp.compaction);
  pair(c.lazy_sweep, cpp.lazy_sweep);
  pair(c.read_environment, cpp.read_environment);
  pair(c.protect_fromspace, cpp.instruments.protect_fromspace);
  pair(c.verify, cpp.instruments.verify);
  pair(c.supervised, cpp.instruments.supervised);
  pair(c.zeal, cpp.instruments.zeal);
  pair(c.quarantine_cycles, cpp.instruments.quarantine_cycles);
  pair(c.quarantine_bytes, cpp.instruments.quarantine_bytes);
}

}  // namespace

midden_config to_c(const Config& config) {
  const Instruments& instruments = config.instruments;
  midden_config c{};
  c.struct_bytes = sizeof c;
  pair_plain_fields(c, config, []<class T>(T& to, const T& from) { to = from; });
  c.helpers = config.helpers.value_or(MIDDEN_DEFAULT_HELPERS);
  c.slow_mutator_after_ms = static_cast<std::uint64_t>(config.slow_mutator_after.count());
  c.promotion = static_cast<midden_promotion_mode>(config.promotion);
  c.zeal_unit = static_cast<midden_zeal_unit>(instruments.zeal_unit);
  c.has_seed = instruments.seed.has_value();
  c.seed = instruments.seed.value_or(0);
  c.zeal_at = instruments.zeal_at.data();
  c.zeal_at_count = instruments.zeal_at.size();
  return c;
}

Config from_c(const midden_config& config) {
  require(config.promotion <= MIDDEN_PROMOTION_MODE_TRACED,
          "midden_config: promotion must be a midden_promotion_mode");
  require(config.zeal_unit <= MIDDEN_ZEAL_UNIT_BYTES,
          "midden_config: zeal_unit must be a midden_zeal_unit");
  require(config.zeal_at != nullptr || config.zeal_at_count == 0,
          "midden_config: zeal_at is null, but zeal_at_count is not zero");
  require(config.has_seed || config.seed == 0, "midden_config: seed is set, but has_seed is not");
  require(!config.reserved, "midden_config: reserved must be false");

  Config cpp;
  Instruments& instruments = cpp.instruments;
  pair_plain_fields(config, cpp, []<class T>(const T& from, T& to) { to = from; });
  if (config.helpers != MIDDEN_DEFAULT_HELPERS) cpp.helpers = config.helpers;
  // A value that is too large wraps to a negative duration, which the Heap rejects.
  cpp.slow_mutator_after = std::chrono::milliseconds(config.slow_mutator_after_ms);
  cpp.promotion = static_cast<PromotionMode>(config.promotion);
  instruments.zeal_unit = static_cast<ZealUnit>(config.zeal_unit);
  if (config.has_seed) instruments.seed = config.seed;
  instruments.zeal_at = {config.zeal_at, config.zeal_at_count};
  if (config.require != nullptr) instruments.require = config.require;
  if (config.trace_file != nullptr) instruments.trace_file = config.trace_file;
  return cpp;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

void midden_config_init(midden_config* config, size_t struct_bytes) noexcept {
  write_growable(to_c(midden::Config{}), config, struct_bytes);
}
