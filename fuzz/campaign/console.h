// Signals and output for a campaign, which must keep running if its terminal goes away.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midden::fuzz {

// After this call, the process ignores hangups and closed pipes. The first SIGINT or SIGTERM only
// sets the flag below, and a second one kills the process.
void catch_signals();
bool is_interrupt_requested();

// Prints a line on stderr, and ignores any error.
void say(std::string_view line);

// Prints each on stderr after "warning: ", with control characters made harmless.
void warn(const std::vector<std::string>& warnings);

// Prints on stdout. Throws std::system_error if that fails, unless the reader has simply gone away.
void print_result(std::string_view text);

}  // namespace midden::fuzz
