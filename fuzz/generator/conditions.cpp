#include "fuzz/generator/conditions.h"

#include "repro/scenario/settings.h"

namespace midden::fuzz {
namespace {

// Most blocks are 4 KiB, because small blocks fill soonest. Big blocks are drawn too, to overflow
// anything in the collector that was sized for the default block.
std::uint64_t draw_block_bytes(Random& random) {
  return 4096U << (random.one_in(7) ? random.pick({1U, 2U, 3U, 3U, 4U, 4U, 5U, 5U, 6U, 8U}) : 0U);
}

std::uint64_t draw_limit_blocks(Target target, Random& random) {
  const bool tight = target == Target::lifecycle ? !random.one_in(3) : random.one_in(6);
  return tight ? random.between(4, 20) : random.pick({32U, 63U, 64U, 65U, 130U});
}

std::uint64_t draw_large_object_bytes(std::uint64_t block_bytes, Random& random) {
  if (random.one_in(8)) return random.between(64, 1024);  // often not word-aligned
  return random.pick<std::uint64_t>(
      {64, 256, 600, 1024, block_bytes / 2, block_bytes / 2, block_bytes, block_bytes});
}

std::uint64_t draw_helpers(Target target, Random& random) {
  if (!random.one_in(target == Target::midgc ? 2 : 4)) return 0;
  return random.one_in(4) ? random.between(1, repro::max_helpers) : random.between(1, 2);
}

}  // namespace

repro::HeapSettings draw_settings(Target target, Random& random) {
  using enum repro::Promoting;
  const std::uint64_t block = draw_block_bytes(random);
  const std::uint64_t min_nursery = block * random.pick({1U, 1U, 2U, 2U, 4U});
  const std::uint32_t nursery_range = random.pick({1U, 2U, 2U, 4U});
  // A minor promotes in place only if several settings all allow it, which independent draws seldom
  // do. So some scenarios draw those settings together.
  const bool promotes_freely = random.one_in(6);
  repro::HeapSettings heap{
      .block_bytes = block,
      .large_object_bytes = draw_large_object_bytes(block, random),
      .heap_limit_bytes = block * draw_limit_blocks(target, random),
      .initial_nursery_bytes = min_nursery * random.between(1, nursery_range),
      .min_nursery_bytes = min_nursery,
      .max_nursery_bytes = min_nursery * nursery_range,
      .tenuring_age = random.one_in(8) ? random.between(1, 8) : random.pick({1U, 2U, 2U, 3U}),
      .min_old_growth_bytes = block * random.skewed(32),
      .old_growth_percent = random.pick({0U, 10U, 100U, 100U, 1000U}),
      .compaction = random.one_in(8) ? 0U : 1U,
      .sparse_block_percent = random.pick({0U, 10U, 25U, 25U, 50U, 90U, 100U}),
      .compaction_reserve_percent = random.pick({0U, 2U, 2U, 10U, 25U, 50U}),
      .mark_stack_entries = random.one_in(4) ? 256U : random.skewed(127),
      .scan_chunk_elements = random.skewed(63),
      .encoding = static_cast<repro::Encoding>(random.below(repro::encoding_names.size())),
      .promotion = random.pick({copying, adaptive, adaptive, adaptive, adaptive, traced}),
      .in_place_percent = promotes_freely ? 0U : random.pick({0U, 10U, 50U, 85U, 85U, 100U}),
      .sample_bytes = random.one_in(2) ? random.skewed(255) : block * random.between(1, 16) / 4,
      // Each budget is within one byte of a whole number of blocks or words, to test its boundary.
      .untraced_budget_bytes = random.near(block * (random.skewed(63) - 1)),
      .dead_budget_bytes = promotes_freely
                               ? min_nursery * nursery_range * random.between(2, 5)
                               : random.near(8 * std::uint64_t{random.skewed(4095) - 1}),
      .helpers = draw_helpers(target, random),
      .helper_wake_slots = random.one_in(8) ? random.skewed(1023) : random.skewed(15) - 1,
  };
  for (const repro::Setting& setting : repro::setting_table()) {
    if (!setting.samples.empty()) setting.set(heap, random.pick(setting.samples));
  }
  heap.protect_fromspace = random.one_in(12) ? 1U : 0U;
  heap.quarantine_cycles = random.skewed(15);
  heap.verify = random.one_in(12) ? 1U : 0U;
  heap.zeal = random.one_in(12) ? random.skewed(31) : 0U;
  return repro::nearest_valid(heap);
}

repro::Schedule draw_schedule(const repro::HeapSettings& settings, Random& random) {
  // The empty schedule runs the threads in the order in which the generator wrote their turns. It
  // is drawn less often if there are helpers: the generator lists no preemptions for them, so only
  // random change points make them race.
  if (random.one_in(settings.helpers == 0 ? 2 : 6)) return {};
  return {.seed = random.between(1, 1'000'000),
          .change_period = settings.helpers != 0 && random.one_in(2)
                               ? random.between(2, 12)
                               : random.pick({0U, 2U, 4U, 8U, 16U, 32U, 64U})};
}

repro::Fault draw_fault(Random& random) {
  using enum repro::Resource;
  using enum repro::Recurrence;
  const repro::Resource resource =
      random.pick({pages, pages, pages, scratch, scratch, tables, threads});
  // A single fault seldom lands in the middle of an operation that makes several requests, so some
  // faults repeat periodically.
  if (resource != tables && random.one_in(3)) return {resource, random.between(2, 7), periodic};
  return {.resource = resource,
          .nth = random.one_in(2) ? random.between(1, 12) : random.skewed(63),
          .recurrence = random.one_in(3) ? onward : once};
}

}  // namespace midden::fuzz
