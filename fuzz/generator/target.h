// The fuzz targets. They share a runner and an oracle, and differ in the scenarios they write.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace midden::fuzz {

enum class Target : std::uint8_t {
  midgc,      // threads run in the middle of each other's collections
  lifecycle,  // creates and destroys heaps, threads, handles and finalizers, near the heap limit
};
inline constexpr auto all_targets = std::to_array({Target::midgc, Target::lifecycle});
inline constexpr auto target_names = std::to_array<std::string_view>({"midgc", "lifecycle"});

constexpr std::string_view name_of(Target target) {
  return target_names[static_cast<std::size_t>(target)];
}

}  // namespace midden::fuzz
