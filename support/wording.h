// Small pieces of the tools' messages.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace midden::inline support {

// Returns "1 step", "2 steps" and so on.
std::string counted(std::uint64_t count, std::string_view noun);

// Returns each line with two spaces before it and a newline after it.
std::string indented(const auto& lines) {
  std::string text;
  for (const std::string_view line : lines) text.append("  ").append(line).append("\n");
  return text;
}

// Quotes the text if a shell would otherwise read it as anything but one word.
std::string shell_word(std::string_view text);

}  // namespace midden::inline support
