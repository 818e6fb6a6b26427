#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/aged_list.h"
#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

enum class YoungFate : std::uint8_t {
  copied,
  marked,
  sampled,  // marked, before it is condemned; see collect/survival_sample.h
};

// Tracing is compiled twice. Alone, it needs no atomics.
enum class Concurrency : std::uint8_t { serial, parallel };

// What all the threads of a trace agree on.
struct TraceRules {
  HeapGeometry geometry;
  Extent extent;
  YoungFate fate;
  std::size_t large_object_bytes;
  std::size_t piece_elements;
  // Work, in slots, from one offer of work to the next, and the fewest tasks that are worth one.
  std::size_t offer_slots;
  std::size_t offer_tasks;
  // A small object skips the stack if the slot queue holds fewer than this.
  std::uint32_t shortcut_below;
  std::size_t sample_limit_bytes = SIZE_MAX;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
