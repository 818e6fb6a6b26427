// Formats numbers, times and untrusted text for people to read.

#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <string>
#include <string_view>

namespace midden::fuzz {

// Returns "1,234,567". Any fraction is dropped.
std::string with_commas(auto number) {
  return fmt::to_string(fmt::group_digits(static_cast<std::uint64_t>(number)));
}

std::string joined(const auto& texts, std::string_view separator = ", ") {
  return fmt::to_string(fmt::join(texts, separator));
}

// Returns "1h30m", rounded down to the second.
std::string in_words(std::chrono::duration<double> time);
// Returns "97.5%". It rounds down, so that "100.0%" always means all.
std::string percent(std::size_t part, std::size_t whole);

// Replaces each control character except newline and tab by `?`, so that text from a log cannot
// send escape sequences to a terminal. Windows line ends become plain newlines.
std::string printable(std::string_view text);
// If the text is longer than `max_bytes`, cuts out its middle and says so.
std::string abridged(std::string_view text, std::size_t max_bytes);

}  // namespace midden::fuzz
