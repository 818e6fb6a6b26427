// Small pieces of the tools' messages.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace midden::inline support {

// Returns "1 step", "2 steps" and so on.
std::string counted(std::uint64_t count, std::string_view noun);

// Quotes the text if a shell would otherwise read it as anything but one word.
std::string shell_word(std::string_view text);

}  // namespace midden::inline support
