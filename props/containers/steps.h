// The steps that an input can choose from. Each step reads its own operands from the input.

#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include "props/containers/heap_under_test.h"

namespace midden::props::containers {

// A step that adds many items stops once its container has this many, to keep each input quick.
inline constexpr std::size_t max_items = 300;

// Turns the input's bytes into choices. Once the bytes run out, every choice is the first option.
class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> input) : bytes_(input.data(), input.size()) {}

  bool any_left() { return bytes_.remaining_bytes() != 0; }
  std::size_t up_to(std::size_t most) { return bytes_.ConsumeIntegralInRange(std::size_t{}, most); }
  std::size_t root() { return up_to(root_count - 1); }
  bool flag() { return bytes_.ConsumeBool(); }

  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[up_to(values.size() - 1)];
  }

 private:
  FuzzedDataProvider bytes_;
};

struct Step {
  std::string_view name;
  void (*take)(HeapUnderTest& sut, Choices& choose);
};

// Each of these chooses one step of its kind. A step that is listed twice is twice as likely.
Step choose_heap_step(Choices& choose);
Step choose_vector_step(Choices& choose);
Step choose_strong_map_step(Choices& choose);
Step choose_weak_map_step(Choices& choose);

}  // namespace midden::props::containers
