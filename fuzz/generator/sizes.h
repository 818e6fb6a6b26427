// Lengths and counts, most of them small and the rest at the collector's thresholds.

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
  // A length that makes the object about this big.
  std::uint32_t length_near(repro::Shape shape, std::uint64_t bytes);
  // How many objects of one size to allocate in a step.
  std::uint32_t count(std::uint64_t bytes_each);
  // A number of slots or of objects at which the tracer changes its ways.
  std::uint32_t element_threshold();
  // An amount of allocation at which a block, a budget or the heap runs out.
  std::uint64_t volume_threshold();
  // Requires `slots` above zero.
  std::uint32_t slot(std::uint32_t slots);

 private:
  std::uint64_t object_threshold();

  const repro::HeapSettings& heap_;
  const Style& style_;
  Random& random_;
};

}  // namespace midden::fuzz
