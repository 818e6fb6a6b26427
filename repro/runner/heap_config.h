#pragma once

#include "midden/config.h"
#include "repro/oracle/midden/layouts.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

inline PromotionMode mode_for(Promoting promoting) {
  if (promoting == Promoting::copying) return PromotionMode::copying;
  return promoting == Promoting::adaptive ? PromotionMode::adaptive : PromotionMode::traced;
}

inline Config config_for(const HeapSettings& settings) {
  const WordCodec codec = WordCodec::of(settings.encoding);
  return {.references = {codec.tag_mask, codec.tag, codec.address_mask},
          .heap_limit_bytes = settings.heap_limit_bytes,
          .block_bytes = settings.block_bytes,
          .large_object_bytes = settings.large_object_bytes,
          .initial_nursery_bytes = settings.initial_nursery_bytes,
          .min_nursery_bytes = settings.min_nursery_bytes,
          .max_nursery_bytes = settings.max_nursery_bytes,
          .tenuring_age = settings.tenuring_age,
          .min_old_growth_bytes = settings.min_old_growth_bytes,
          .old_growth_percent = settings.old_growth_percent,
          .compaction = settings.compaction != 0,
          .sparse_block_percent = settings.sparse_block_percent,
          .compaction_reserve_percent = settings.compaction_reserve_percent,
          .mark_stack_entries = settings.mark_stack_entries,
          .scan_chunk_elements = settings.scan_chunk_elements,
          .helpers = settings.helpers,
          .instruments = {.zeal = settings.zeal,
                          .protect_fromspace = settings.protect_fromspace != 0,
                          .quarantine_cycles = settings.quarantine_cycles,
                          .quarantine_bytes = settings.heap_limit_bytes,
                          .verify = settings.verify != 0,
                          .supervised = true},
          .read_environment = false,
          .promotion = mode_for(settings.promotion),
          .in_place_percent = settings.in_place_percent,
          .sample_bytes = settings.sample_bytes,
          .untraced_budget_bytes = settings.untraced_budget_bytes,
          .dead_budget_bytes = settings.dead_budget_bytes,
          .helper_wake_slots = settings.helper_wake_slots,
          .lazy_sweep = settings.lazy_sweep != 0,
          .range_blocks = settings.range_blocks,
          .barrier_batch_slots = settings.barrier_batch_slots};
}

}  // namespace midden::repro
