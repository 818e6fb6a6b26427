// Takes apart what a child process printed. The results are views into the given text.

#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace midden::inline support {

// Returns the lines without their newlines.
std::vector<std::string_view> split_lines(std::string_view text);
// Removes the spaces at both ends.
std::string_view trim(std::string_view text);
std::string_view without_final_newlines(std::string_view text);

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
// Returns the text up to the earliest of the markers, or all of it if it has none of them.
std::string_view text_before(std::string_view text,
                             std::initializer_list<std::string_view> markers);
// Returns the text that follows the marker's first occurrence, if there is one.
std::optional<std::string_view> text_after(std::string_view text, std::string_view marker);

}  // namespace midden::inline support
