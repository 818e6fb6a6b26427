// The sizes of the rows that both Midden and its peers run. peers/Programs.java repeats them.

#pragma once

#include <cstddef>
#include <cstdint>

namespace midden::bench::shapes {

inline constexpr std::size_t ring_slots = 1000;
inline constexpr std::size_t ring_objects = 100'000'000;  // for each thread

inline constexpr std::size_t retain_records = 3'000'000;

inline constexpr int stretch_depth = 19;
inline constexpr int long_lived_depth = 18;
inline constexpr int least_depth = 4;
constexpr std::size_t trees_of_depth(int depth) { return std::size_t{1} << (22 - depth); }

inline constexpr std::size_t table_slots = std::size_t{1} << 20U;
inline constexpr std::size_t table_replacements = 20'000'000;

class XorShift64 {
 public:
  std::uint64_t next() {
    state_ ^= state_ << 13U;
    state_ ^= state_ >> 7U;
    state_ ^= state_ << 17U;
    return state_;
  }

 private:
  std::uint64_t state_ = 0x9e37'79b9'7f4a'7c15;
};

}  // namespace midden::bench::shapes
