#include "fuzz/generator/sizes.h"

#include <algorithm>

namespace midden::fuzz {
namespace {

using repro::Shape;

constexpr std::uint64_t word_bytes = 8;
constexpr std::uint64_t medium_object_bytes = 256;
constexpr std::uint64_t bitmap_word_slots = 64;
// A cap on element_threshold. With the library's default settings, the real thresholds are too big
// to reach within the fuzz budget.
constexpr std::uint64_t max_element_threshold = 1024;

}  // namespace

std::uint32_t Sizes::length(Shape shape) {
  if (!repro::has_length(shape)) return 0;
  if (shape == Shape::tuple && random_.one_in(2)) return random_.near(1U << random_.between(2, 6));
  if (!random_.one_in(style_.threshold_odds)) return random_.below(7);
  // Try many small sizes, because copying, zeroing and marking each have special cases for them.
  if (random_.one_in(3)) return length_near(shape, word_bytes * random_.between(3, 72));
  if (shape == Shape::foreign || random_.one_in(3)) return element_threshold();
  return length_near(shape, object_threshold());
}

std::uint32_t Sizes::length_near(Shape shape, std::uint64_t bytes) {
  const std::uint64_t fixed_bytes = repro::heap_bytes_of(shape, 0);
  const std::uint64_t element_bytes = (repro::heap_bytes_of(shape, 8) - fixed_bytes) / 8;
  if (element_bytes == 0 || bytes < fixed_bytes) return 0;
  return random_.near((bytes - fixed_bytes) / element_bytes);
}

std::uint32_t Sizes::count(std::uint64_t bytes_each) {
  const std::uint32_t at_threshold =
      random_.one_in(3) ? element_threshold() : random_.near(volume_threshold() / bytes_each);
  const bool affordable = at_threshold <= style_.max_bulk_count;
  return affordable && !random_.one_in(3) ? at_threshold : random_.skewed(style_.max_bulk_count);
}

std::uint32_t Sizes::element_threshold() {
  const std::uint64_t threshold =
      random_.pick({heap_.scan_chunk_elements, 2 * heap_.scan_chunk_elements,
                    heap_.mark_stack_entries, heap_.mark_stack_entries + 2, bitmap_word_slots});
  return random_.near(std::min(threshold, max_element_threshold));
}

std::uint64_t Sizes::volume_threshold() {
  return random_.pick({heap_.block_bytes, 2 * heap_.block_bytes, heap_.initial_nursery_bytes,
                       heap_.max_nursery_bytes, heap_.min_old_growth_bytes,
                       heap_.heap_limit_bytes / 2, heap_.heap_limit_bytes});
}

std::uint32_t Sizes::slot(std::uint32_t slots) {
  switch (random_.below(6)) {
    case 0: return 0;
    case 1: return slots - 1;
    case 2: return element_threshold() % slots;
    case 3: return random_.near(heap_.block_bytes / word_bytes - 3) % slots;  // in the next block
    default: return random_.below(slots);
  }
}

std::uint64_t Sizes::object_threshold() {
  const std::uint64_t block = heap_.block_bytes;
  if (random_.one_in(12)) return random_.between(2, 3) * block;
  return random_.pick<std::uint64_t>({heap_.large_object_bytes, heap_.large_object_bytes,
                                      medium_object_bytes, medium_object_bytes, block / 8,
                                      block / 4, block / 2, block});
}

}  // namespace midden::fuzz
