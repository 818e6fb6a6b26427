#include "repro/scenario/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "midden/config.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

constexpr std::uint64_t min_block_bytes = 4 * kib;
constexpr std::uint64_t max_block_bytes = mib;
constexpr std::uint64_t max_heap_bytes = 64 * kib * mib;
constexpr std::uint64_t min_heap_blocks = 4;

constexpr auto switch_names = std::to_array<std::string_view>({"off", "on"});

template <auto Member>
constexpr Setting row(std::string_view name, Unit unit, std::uint64_t min, std::uint64_t max,
                      std::span<const std::string_view> choices = {}) {
  const auto get = [](const HeapSettings& heap) {
    return static_cast<std::uint64_t>(heap.*Member);
  };
  const auto set = [](HeapSettings& heap, std::uint64_t value) {
    heap.*Member = static_cast<std::remove_reference_t<decltype(heap.*Member)>>(value);
  };
  return {name, unit, min, max, get, set, choices};
}

template <auto Member>
constexpr Setting bytes(std::string_view name, std::uint64_t min, std::uint64_t max) {
  return row<Member>(name, Unit::bytes, min, max);
}

template <auto Member>
constexpr Setting number(std::string_view name, std::uint64_t min, std::uint64_t max) {
  return row<Member>(name, Unit::number, min, max);
}

template <auto Member>
constexpr Setting choice(std::string_view name, std::span<const std::string_view> choices) {
  return row<Member>(name, Unit::choice, 0, choices.size() - 1, choices);
}

using Fields = HeapSettings;

constexpr auto table = std::to_array<Setting>({
    bytes<&Fields::block_bytes>("block", min_block_bytes, max_block_bytes),
    bytes<&Fields::large_object_bytes>("large-object", 64, max_block_bytes),
    bytes<&Fields::heap_limit_bytes>("limit", (min_heap_blocks * min_block_bytes), max_heap_bytes),
    bytes<&Fields::initial_nursery_bytes>("initial-nursery", min_block_bytes, max_heap_bytes),
    bytes<&Fields::min_nursery_bytes>("min-nursery", min_block_bytes, max_heap_bytes),
    bytes<&Fields::max_nursery_bytes>("max-nursery", min_block_bytes, max_heap_bytes),
    number<&Fields::tenuring_age>("tenuring-age", 1, 8),
    bytes<&Fields::min_old_growth_bytes>("min-old-growth", 0, max_heap_bytes),
    number<&Fields::old_growth_percent>("old-growth-percent", 0, 1000),
    choice<&Fields::compaction>("compaction", switch_names),
    number<&Fields::sparse_block_percent>("sparse-block-percent", 0, 100),
    number<&Fields::compaction_reserve_percent>("compaction-reserve-percent", 0, 50),
    number<&Fields::mark_stack_entries>("mark-stack", 1, 16 * mib),
    number<&Fields::scan_chunk_elements>("scan-chunk", 1, 16 * mib),
    choice<&Fields::encoding>("encoding", encoding_names),
    choice<&Fields::promotion>("promotion", promoting_names),
    number<&Fields::in_place_percent>("in-place-percent", 0, 100),
    bytes<&Fields::sample_bytes>("sample", 1, max_heap_bytes),
    bytes<&Fields::untraced_budget_bytes>("untraced-budget", 0, max_heap_bytes),
    bytes<&Fields::dead_budget_bytes>("dead-budget", 0, max_heap_bytes),
    number<&Fields::helpers>("helpers", 0, max_helpers),
    number<&Fields::helper_wake_slots>("helper-wake", 0, 16 * mib),
    choice<&Fields::lazy_sweep>("lazy-sweep", switch_names),
    number<&Fields::range_blocks>("range-blocks", 1, mib),
    number<&Fields::barrier_batch_slots>("barrier-batch", 1, 256),
    choice<&Fields::protect_fromspace>("protect-fromspace", switch_names),
    number<&Fields::quarantine_cycles>("quarantine-cycles", 1, 1024),
    choice<&Fields::verify>("verify", switch_names),
    number<&Fields::zeal>("zeal", 0, 16 * mib),
});

// A bound that one size puts on another.
struct Ordering {
  std::string_view lesser_name;
  std::uint64_t lesser;
  std::string_view greater_name;
  std::uint64_t greater;
};

auto orderings_of(const Fields& heap) {
  return std::to_array<Ordering>({
      {"large-object", heap.large_object_bytes, "block", heap.block_bytes},
      {"four blocks", min_heap_blocks * heap.block_bytes, "limit", heap.heap_limit_bytes},
      {"block", heap.block_bytes, "initial-nursery", heap.initial_nursery_bytes},
      {"block", heap.block_bytes, "min-nursery", heap.min_nursery_bytes},
      {"min-nursery", heap.min_nursery_bytes, "max-nursery", heap.max_nursery_bytes},
  });
}

}  // namespace

std::span<const Setting> setting_table() { return table; }

HeapSettings library_settings(std::uint32_t scale) {
  constexpr Config config;
  static_assert(config.promotion == PromotionMode::adaptive);
  const std::uint64_t block_bytes = std::max(config.block_bytes / scale, min_block_bytes);
  const std::uint64_t block_scale = config.block_bytes / block_bytes;
  return {.block_bytes = block_bytes,
          .large_object_bytes = config.large_object_bytes / block_scale,
          .heap_limit_bytes = config.heap_limit_bytes / scale,
          .initial_nursery_bytes = config.initial_nursery_bytes / scale,
          .min_nursery_bytes = config.min_nursery_bytes / scale,
          .max_nursery_bytes = config.max_nursery_bytes / scale,
          .tenuring_age = config.tenuring_age,
          .min_old_growth_bytes = config.min_old_growth_bytes / scale,
          .old_growth_percent = config.old_growth_percent,
          .compaction = config.compaction ? 1U : 0U,
          .sparse_block_percent = config.sparse_block_percent,
          .compaction_reserve_percent = config.compaction_reserve_percent,
          .mark_stack_entries = config.mark_stack_entries / scale,
          .scan_chunk_elements = config.scan_chunk_elements / block_scale,
          .promotion = Promoting::adaptive,
          .in_place_percent = config.in_place_percent,
          .sample_bytes = config.sample_bytes / scale,
          .untraced_budget_bytes = config.untraced_budget_bytes / scale,
          .dead_budget_bytes = config.dead_budget_bytes / scale,
          .helpers = 1,
          .helper_wake_slots = config.helper_wake_slots,
          .lazy_sweep = config.lazy_sweep ? 1U : 0U,
          .range_blocks = config.range_blocks * block_scale / scale,
          .barrier_batch_slots = config.barrier_batch_slots};
}

HeapSettings default_settings(const Scenario& scenario) {
  return scenario.is_soak() ? library_settings(scenario.soak_scale) : HeapSettings{};
}

std::optional<std::string> settings_error(const HeapSettings& settings) {
  for (const Setting& setting : table) {
    const std::uint64_t value = setting.get(settings);
    if (value < setting.min || value > setting.max) {
      return fmt::format("expected {} from {} to {}, found {}", setting.name,
                         print_size(setting.min), print_size(setting.max), print_size(value));
    }
  }
  if (!std::has_single_bit(settings.block_bytes)) {
    return fmt::format("expected block to be a power of two, found {}",
                       print_size(settings.block_bytes));
  }
  for (const Ordering& rule : orderings_of(settings)) {
    if (rule.lesser > rule.greater) {
      return fmt::format("expected {} ({}) to be at least {} ({})", rule.greater_name,
                         print_size(rule.greater), rule.lesser_name, print_size(rule.lesser));
    }
  }
  return std::nullopt;
}

HeapSettings nearest_valid(HeapSettings settings) {
  for (const Setting& setting : table) {
    setting.set(settings, std::clamp(setting.get(settings), setting.min, setting.max));
  }
  const std::uint64_t block = std::bit_floor(settings.block_bytes);
  settings.block_bytes = block;
  settings.large_object_bytes = std::min(settings.large_object_bytes, block);
  settings.heap_limit_bytes = std::max(settings.heap_limit_bytes, min_heap_blocks * block);
  settings.initial_nursery_bytes = std::max(settings.initial_nursery_bytes, block);
  settings.min_nursery_bytes = std::max(settings.min_nursery_bytes, block);
  settings.max_nursery_bytes = std::max(settings.max_nursery_bytes, settings.min_nursery_bytes);
  return settings;
}

}  // namespace midden::repro
