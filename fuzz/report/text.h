// Makes a number, or text from anywhere, fit for a person to read.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace midden::fuzz {

std::string with_commas(std::uint64_t number);
// "1h30m", to the second.
std::string in_words(std::chrono::duration<double> time);
// "97.5%"
std::string percent(std::size_t part, std::size_t whole);

// With a `?` for each control character but a line's end and a tab, so that a log cannot command a
// terminal.
std::string printable(std::string_view text);
// The start and the end of a text that is too long.
std::string abridged(std::string_view text, std::size_t max_bytes);

}  // namespace midden::fuzz
