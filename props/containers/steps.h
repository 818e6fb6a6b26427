// The steps that an input can take. Each draws its own operands.

#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "props/containers/world.h"

namespace midden::props::containers {

// A bulk step stops at either, and an input at the second, so that inputs stay quick.
inline constexpr std::size_t max_items = 300;
inline constexpr std::uint64_t max_cycles = 100;

class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> input) : bytes_(input.data(), input.size()) {}

  bool any_left() { return bytes_.remaining_bytes() != 0; }
  std::size_t up_to(std::size_t most) {
    return bytes_.ConsumeIntegralInRange<std::size_t>(0, most);
  }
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
  void (*take)(World& world, Choices& choose);
};

std::span<const Step> heap_steps();
std::span<const Step> vector_steps();
std::span<const Step> strong_map_steps();
std::span<const Step> weak_map_steps();

}  // namespace midden::props::containers
