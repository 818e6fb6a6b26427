// The oracle's own count of what a cycle did, to compare with the collector's statistics.

#pragma once

#include <cstddef>
#include <cstdint>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

struct Recount {
  // These count the objects that the cycle collected: the young ones in a minor, and all in a
  // major.
  std::size_t input_bytes = 0;
  std::size_t survived_bytes = 0;
  std::size_t reclaimed_bytes = 0;
  std::size_t dead_old_small_bytes = 0;
  std::size_t revived_bytes = 0;
  std::size_t small_young_revived_bytes = 0;
  std::size_t promoted_bytes = 0;
  std::size_t promoted_in_place_bytes = 0;
  std::size_t small_blocks_promoted = 0;  // in place
  std::size_t large_blocks_promoted = 0;
  std::size_t small_young_survivor_bytes = 0;
  std::size_t large_young_survivor_bytes = 0;
  std::size_t moved_bytes = 0;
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
  std::size_t blocks = 0;
  std::size_t blocks_before_or_after = 0;
  std::size_t thin_blocks = 0;                // blocks no fuller than sparse-block-percent
  std::size_t sparse_movable_blocks = 0;      // blocks under 45% full whose objects may all move
  std::size_t sparse_blocks_for_a_major = 0;  // those of them that are also thin
};

// Requires that a GraphCheck has walked the heap.
Recount recount(const Graph& graph, const CycleHeading& cycle, const HeapSettings& settings);

inline std::size_t blocks_for(std::size_t bytes, const HeapSettings& settings) {
  return (bytes + settings.block_bytes - 1) / settings.block_bytes;
}

// Returns the number of blocks that mutators and copying may use, which excludes the compaction
// reserve.
std::size_t capacity_blocks(const HeapSettings& settings);

}  // namespace midden::repro
