// Finds Midden's reports among whatever else a program wrote to stderr.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace midden::stress {

using Lines = std::span<const std::string_view>;

// Every report's headline starts with this.
inline constexpr std::string_view report_marker = "midden: ";
inline constexpr std::string_view summary_headline = "midden: summary";

// Puts each report at the start of a line: the program may have left one of its own unfinished.
std::string with_own_lines(std::string errors);

// From its headline, for as long as the lines are indented. Empty if there is no such report.
Lines report_starting(Lines lines, std::string_view headline);

// As whole lines.
std::string joined(Lines lines);

}  // namespace midden::stress
