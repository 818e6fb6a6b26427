// How a runner shows its launcher that it has started, and that it is getting on.

#pragma once

#include <string_view>

namespace midden::repro {

inline constexpr std::string_view heartbeat_line = "alive\n";

// Prints the first heartbeat on stdout. A runner that dies before it has not reached the collector.
void start_heartbeat();

// Prints another, a few times a second at most, once they have started. Any thread may call it, and
// it orders no threads in TSan's eyes.
void note_progress();

}  // namespace midden::repro
