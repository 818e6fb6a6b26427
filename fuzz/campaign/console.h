// How a campaign deals with a terminal that may vanish, and with signals.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace midden::fuzz {

// From now on a hangup or a closed pipe ends nothing, and the first SIGINT or SIGTERM is only
// noted. A second one is not caught.
void catch_signals();
bool is_interrupt_requested();

// A line on stderr, if anyone is there to read it.
void say(std::string_view line);

// As above, with "warning: " before each, and made safe for a terminal.
void warn(std::span<const std::string> warnings);

// On stdout. Throws std::system_error if it is lost for any reason but a reader who has left.
void print_result(std::string_view text);

}  // namespace midden::fuzz
