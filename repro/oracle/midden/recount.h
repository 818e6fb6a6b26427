// The shadow heap's own count of what a cycle did.

#pragma once

#include <cstddef>
#include <cstdint>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

struct Recount {
  // Of the objects that the cycle concerned.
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
  std::uint64_t young_objects_left = 0;  // that could have moved, and did not
  std::uint64_t survivor_slots = 0;
  std::uint64_t newly_remembered_slots = 0;  // of those that turned old, and lead to the young
  std::uint64_t table_entries = 0;           // weak references, ephemerons, finalizers and IDs

  // Of the heap that it left.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t ids_and_finalizers = 0;
  std::size_t blocks = 0;
  std::size_t blocks_before_or_after = 0;
  std::size_t thin_blocks = 0;                // of any kind, within sparse-block-percent
  std::size_t sparse_movable_blocks = 0;      // small-object blocks, under 45% full, with no pin
  std::size_t sparse_blocks_for_a_major = 0;  // those of them within sparse-block-percent
};

// Requires a GraphCheck's notes.
Recount recount(const Graph& graph, const CycleHeading& cycle, const HeapSettings& settings);

// The blocks that mutators and copying may use.
std::size_t capacity_blocks(const HeapSettings& settings);

}  // namespace midden::repro
