// The oracle's own count of what a cycle did, to compare with the collector's statistics.

#pragma once

#include <cstddef>
#include <cstdint>

#include "repro/oracle/midden/units.h"

namespace midden::repro {

struct Recount {
  // These count the objects that the cycle collected: the young ones in a minor, and all in a
  // major.
  std::size_t input_bytes = 0;
  std::size_t survived_bytes = 0;
  std::size_t reclaimed_bytes = 0;
  std::size_t dead_old_small_bytes = 0;  // in blocks that held no young object
  std::size_t revived_bytes = 0;
  std::size_t small_young_revived_bytes = 0;
  std::size_t promoted_bytes = 0;
  std::size_t promoted_in_place_bytes = 0;
  std::size_t promoted_granule_bytes = 0;  // of small objects that were promoted in place
  std::size_t promoted_page_bytes = 0;     // of large objects
  std::size_t small_young_survivor_bytes = 0;
  std::size_t large_young_survivor_bytes = 0;
  std::size_t moved_bytes = 0;
  std::size_t weak_cell_bytes = 0;  // weak references and ephemerons, young or old
  std::uint64_t objects_survived = 0;
  std::uint64_t objects_moved = 0;
  std::uint64_t young_objects_left = 0;  // young survivors that were free to move, and did not
  std::uint64_t survivor_slots = 0;
  std::uint64_t newly_remembered_slots = 0;  // slots of promoted objects that refer to young ones
  std::uint64_t table_entries = 0;           // weak references, ephemerons, finalizers and IDs

  // These describe the heap after the cycle.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t ids_and_finalizers = 0;
  std::size_t span_bytes = 0;  // the blocks of small objects, and the pages of large ones
  std::size_t spans = 0;
  std::size_t empty_page_bytes = 0;           // the pages of those blocks that no object touches
  std::size_t thin_blocks = 0;                // blocks no fuller than sparse-block-percent
  std::size_t sparse_movable_blocks = 0;      // blocks under 45% full whose objects may all move
  std::size_t sparse_blocks_for_a_major = 0;  // those of them that are also thin

  // These describe all that was in use at some time during the cycle.
  std::size_t peak_span_bytes = 0;
  std::size_t peak_table_bytes = 0;
  std::size_t peak_blocks = 0;  // each block-sized part of the reservation that a span touches

  std::size_t peak_bytes() const { return peak_span_bytes + peak_table_bytes; }
  // Returns whether one more block would have fitted under `limit_bytes` throughout the cycle.
  bool had_spare_block(std::size_t limit_bytes, const HeapSettings& settings) const {
    return peak_bytes() + settings.block_bytes <= limit_bytes &&
           peak_blocks <
               settings.heap_limit_bytes / settings.block_bytes * settings.reservation_factor;
  }
};

// The blocks that have held a non-moving object since they were last empty. The Compactor passes
// over them.
using NonMovingBlocks = std::unordered_set<Address>;

// Requires that a GraphCheck has walked the heap. Updates `non_moving`.
Recount recount(const Graph& graph, const CycleHeading& cycle, const HeapSettings& settings,
                NonMovingBlocks& non_moving);

}  // namespace midden::repro
