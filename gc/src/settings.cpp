#include "settings.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "instruments/environment.h"
#include "instruments/verdict.h"
#include "instruments/zeal.h"
#include "platform/pages.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(std::string("midden::Config: ") + rule);
}

constexpr bool within(std::size_t value, std::size_t low, std::size_t high) {
  return low <= value && value <= high;
}

void validate(const ReferenceEncoding& encoding) {
  require((encoding.tag & ~encoding.tag_mask) == 0, "references.tag must lie within tag_mask");
  require((encoding.tag_mask & pointer_bits) == 0,
          "references.tag_mask must lie within the low 3 bits and the high 16");
  require((encoding.address_mask & pointer_bits) == pointer_bits,
          "references.address_mask must cover every bit of an address, as the default ~7 does");
  require((encoding.address_mask & (encoding.tag | (word_bytes - 1))) == 0,
          "references.address_mask must leave out the tag and the low three bits");
}

void validate(const Config& config) {
  constexpr std::size_t max_bytes = Config::max_heap_bytes;
  const std::size_t block = config.block_bytes;
  validate(config.references);
  require(std::has_single_bit(block) && within(block, platform::page_bytes(), mib),
          "block_bytes must be a power of two from a page to 1 MiB");
  require(within(config.heap_limit_bytes, 4 * block, max_bytes),
          "heap_limit_bytes must be from four blocks to 1 TiB");
  require(within(config.large_object_bytes, Config::min_large_object_bytes, block),
          "large_object_bytes must be from 64 to block_bytes");
  require(within(config.initial_nursery_bytes, block, max_bytes),
          "initial_nursery_bytes must be from a block to 1 TiB");
  require(within(config.max_nursery_bytes, block, max_bytes),
          "max_nursery_bytes must be from a block to 1 TiB");
  require(within(config.min_nursery_bytes, block, config.max_nursery_bytes),
          "min_nursery_bytes must be from a block to max_nursery_bytes");
  require(within(config.tenuring_age, 1, Config::max_tenuring_age),
          "tenuring_age must be from 1 to 8");
  require(config.old_growth_percent <= 1000, "old_growth_percent must be at most 1000");
  require(config.sparse_block_percent <= 100, "sparse_block_percent must be at most 100");
  require(config.compaction_reserve_percent <= 50, "compaction_reserve_percent must be at most 50");
  require(within(config.mark_stack_entries, 1, gib), "mark_stack_entries must be from 1 to 2^30");
  require(within(config.scan_chunk_elements, 1, max_bytes),
          "scan_chunk_elements must be from 1 to 2^40");
  require(
      config.slow_mutator_after.count() >= 0 && config.slow_mutator_after <= std::chrono::years(1),
      "slow_mutator_after must be from zero to a year");
  require(config.in_place_percent <= 100, "in_place_percent must be at most 100");
  require(within(config.sample_bytes, 1, max_bytes), "sample_bytes must be from 1 to 1 TiB");
  require(config.untraced_budget_bytes <= max_bytes, "untraced_budget_bytes must be at most 1 TiB");
  require(config.dead_budget_bytes <= max_bytes, "dead_budget_bytes must be at most 1 TiB");
  require(config.helpers.value_or(0) <= Config::max_helpers, "helpers must be at most 64");
  require(config.helper_wake_slots <= max_bytes, "helper_wake_slots must be at most 2^40");
  require(within(config.range_blocks, 1, mib), "range_blocks must be from 1 to 2^20");
  require(within(config.barrier_batch_slots, 1, Config::max_barrier_batch_slots),
          "barrier_batch_slots must be from 1 to 256");
  require(config.instruments.zeal <= max_zeal, "instruments.zeal must be at most 2^60");
  require(config.instruments.zeal_at.empty() || config.instruments.zeal_at.front() != 0,
          "instruments.zeal_at counts points from 1");
  require(within(config.instruments.quarantine_cycles, 1, mib),
          "instruments.quarantine_cycles must be from 1 to 2^20");
  require(config.instruments.quarantine_bytes <= max_bytes,
          "instruments.quarantine_bytes must be at most 1 TiB");
  const std::optional<std::string> unknown = requirement_error(config.instruments.require);
  if (unknown) throw std::invalid_argument("midden::Config: instruments.require: " + *unknown);
}

}  // namespace

Settings::Settings(const Config& wanted)
    : config_(wanted),
      zeal_at_(wanted.instruments.zeal_at.begin(), wanted.instruments.zeal_at.end()) {
  if (config_.read_environment) {
    apply_environment(config_, zeal_at_);
    zeal_stall_ns_ = read_zeal_stall_ns();
  }
  std::ranges::sort(zeal_at_);
  Instruments& instruments = config_.instruments;
  instruments.zeal_at = zeal_at_;
  instruments.require = require_ = instruments.require;
  instruments.trace_file = trace_file_ = instruments.trace_file;
  validate(config_);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
