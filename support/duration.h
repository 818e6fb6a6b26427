// Reads and prints durations as people write them: 500ms, 90s, 10m, 1h30m, 2d.

#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace midden::inline support {

inline constexpr std::chrono::days max_duration{365};

// A number with no unit is seconds. Returns nothing if the text is malformed, or if the duration is
// under `resolution` or over max_duration. Only a resolution finer than a second allows the unit
// `ms`, fractions such as 1.5s, capitals, and a space before the unit.
std::optional<std::chrono::milliseconds> parse_duration(
    const std::string& text, std::chrono::milliseconds resolution = std::chrono::seconds(1));

std::string print_duration(std::chrono::milliseconds duration);

}  // namespace midden::inline support
