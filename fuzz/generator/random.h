// The generator's only source of randomness. A seed gives the same sequence with any standard
// library.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <ranges>
#include <span>

namespace midden::fuzz {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // SplitMix64.
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  // Returns a number from 0 to `bound` - 1. Requires a bound from 1 to 2^32.
  std::uint32_t below(std::uint64_t bound) { return static_cast<std::uint32_t>(bits() % bound); }

  std::uint32_t between(std::uint32_t low, std::uint32_t high) {
    return low + below(std::uint64_t{high} - low + 1);
  }

  bool one_in(std::uint32_t odds) { return below(odds) == 0; }

  // Returns a number from 1 to `high`. Each order of magnitude is about equally likely.
  std::uint32_t skewed(std::uint32_t high) {
    const std::uint32_t low = 1U << below(static_cast<std::uint64_t>(std::bit_width(high)));
    return between(low, std::min(high, low - 1 + low));
  }

  // Returns `value` - 1, `value` or `value` + 1, but never less than zero.
  std::uint32_t near(std::uint64_t value) {
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(value + below(3), 1) - 1);
  }

  template <std::ranges::random_access_range Choices>
  auto pick(const Choices& choices) {
    return choices[below(std::ranges::size(choices))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick(std::span(choices));
  }

  // Returns an index, with a probability proportional to its weight. Requires at least one weight
  // above zero.
  std::size_t weighted(std::span<const std::uint32_t> weights) {
    std::uint32_t ticket = below(std::accumulate(weights.begin(), weights.end(), 0U));
    std::size_t index = 0;
    while (ticket >= weights[index]) ticket -= weights[index++];
    return index;
  }

 private:
  std::uint64_t state_;
};

}  // namespace midden::fuzz
