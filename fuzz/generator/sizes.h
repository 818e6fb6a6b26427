// Draws lengths and counts for steps. Most are small, and the rest are at or next to one of the
// collector's thresholds.

#pragma once

#include <cstdint>

#include "fuzz/generator/random.h"
#include "fuzz/generator/style.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

class Sizes {
 public:
  Sizes(const repro::HeapSettings& heap, const Style& style, Random& random)
      : heap_(heap), style_(style), random_(random) {}

  std::uint32_t length(repro::Shape shape);
  // Returns a length that gives an object of this shape about this many bytes.
  std::uint32_t length_near(repro::Shape shape, std::uint64_t bytes);
  // Returns how many objects of this size a bulk step should allocate.
  std::uint32_t count(std::uint64_t bytes_each);
  // Returns a number of slots or objects near one of the tracer's limits: the scan chunk, the mark
  // stack's capacity or the width of a bitmap word.
  std::uint32_t element_threshold();
  // Returns a number of bytes whose allocation uses up a block, a budget or the heap.
  std::uint64_t volume_threshold();
  // Returns a slot index below `slots`, favouring the ends and the thresholds. Requires `slots` >
  // 0.
  std::uint32_t slot(std::uint32_t slots);

 private:
  std::uint64_t object_threshold();

  const repro::HeapSettings& heap_;
  const Style& style_;
  Random& random_;
};

}  // namespace midden::fuzz
