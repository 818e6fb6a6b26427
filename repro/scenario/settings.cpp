#include "repro/scenario/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;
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

using Heap = HeapSettings;

constexpr auto table = std::to_array<Setting>({
    bytes<&Heap::block_bytes>("block", min_block_bytes, max_block_bytes),
    bytes<&Heap::large_object_bytes>("large-object", 64, max_block_bytes),
    bytes<&Heap::heap_limit_bytes>("limit", (min_heap_blocks * min_block_bytes), max_heap_bytes),
    bytes<&Heap::initial_nursery_bytes>("initial-nursery", min_block_bytes, max_heap_bytes),
    bytes<&Heap::min_nursery_bytes>("min-nursery", min_block_bytes, max_heap_bytes),
    bytes<&Heap::max_nursery_bytes>("max-nursery", min_block_bytes, max_heap_bytes),
    number<&Heap::tenuring_age>("tenuring-age", 1, 8),
    bytes<&Heap::min_old_growth_bytes>("min-old-growth", 0, max_heap_bytes),
    number<&Heap::old_growth_percent>("old-growth-percent", 0, 1000),
    choice<&Heap::compaction>("compaction", switch_names),
    number<&Heap::sparse_block_percent>("sparse-block-percent", 0, 100),
    number<&Heap::compaction_reserve_percent>("compaction-reserve-percent", 0, 50),
    number<&Heap::mark_stack_entries>("mark-stack", 1, 16 * mib),
    number<&Heap::scan_chunk_elements>("scan-chunk", 1, 16 * mib),
    choice<&Heap::encoding>("encoding", encoding_names),
    choice<&Heap::promotion>("promotion", promoting_names),
    number<&Heap::in_place_percent>("in-place-percent", 0, 100),
    bytes<&Heap::sample_bytes>("sample", 1, max_heap_bytes),
    bytes<&Heap::untraced_budget_bytes>("untraced-budget", 0, max_heap_bytes),
    bytes<&Heap::dead_budget_bytes>("dead-budget", 0, max_heap_bytes),
    number<&Heap::helpers>("helpers", 0, max_helpers),
    number<&Heap::helper_wake_slots>("helper-wake", 0, 16 * mib),
    choice<&Heap::lazy_sweep>("lazy-sweep", switch_names),
    number<&Heap::range_blocks>("range-blocks", 1, mib),
    number<&Heap::barrier_batch_slots>("barrier-batch", 1, 256),
    choice<&Heap::protect_fromspace>("protect-fromspace", switch_names),
    number<&Heap::quarantine_cycles>("quarantine-cycles", 1, 1024),
    choice<&Heap::verify>("verify", switch_names),
    number<&Heap::zeal>("zeal", 0, 16 * mib),
});

// A bound that one size puts on another.
struct Ordering {
  std::string_view lesser_name;
  std::uint64_t lesser;
  std::string_view greater_name;
  std::uint64_t greater;
};

auto orderings_of(const Heap& heap) {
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
