// All that the pacer is told. The suite compares these sizes with a count of its own.

#pragma once

#include <atomic>
#include <cstddef>

#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Of IDs and finalizers. Any thread may read it.
struct EntryCount {
  std::atomic<std::size_t> held = 0;
  std::atomic<std::size_t> ever_added = 0;
};

// Since the heap was made. Small young objects count by their blocks, and large ones by their
// spans.
struct Charges {
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t external_bytes = 0;
  std::size_t table_entries = 0;  // IDs and finalizers
};

// Of a finished cycle. policy::Aftermath explains the sizes.
struct CycleYield {
  Collection kind;
  Promotion promotion;
  std::size_t allocated_bytes;
  std::size_t small_survivor_bytes;
  std::size_t revived_bytes;
  std::size_t old_growth_bytes;
  std::size_t early_growth_bytes;
  std::size_t old_bytes;
  std::size_t used_bytes;
  std::size_t room_bytes;
  std::size_t allocating_mutators;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
