// Views of what a child process printed.

#pragma once

#include <string_view>
#include <vector>

namespace midden::inline support {

// Without their line ends.
std::vector<std::string_view> split_lines(std::string_view text);
// Without the spaces at either end.
std::string_view trim(std::string_view text);

}  // namespace midden::inline support
