// Durations as people write them: 90s, 10m, 1h30m, 2d.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace midden::inline support {

inline constexpr std::chrono::days max_duration{365};

// A number alone is seconds. Null unless the whole is from a second to max_duration.
std::optional<std::chrono::seconds> parse_duration(std::string_view text);

std::string print_duration(std::chrono::seconds duration);

}  // namespace midden::inline support
