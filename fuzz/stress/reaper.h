// A run lasts until every process that it started has ended, since any of them may hold the bug.
//
// So midden-stress starts each run under a copy of itself, the reaper. The kernel hands that all
// the run's orphans, daemons included. It waits for them, or kills them if midden-stress signals it
// or dies.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "fuzz/stress/memory_file.h"
#include "support/process.h"

namespace midden::stress {

// How a run ended. The statuses are as wait() gives them.
struct Ending {
  int start_error = 0;         // an errno
  bool program_ended = false;  // before the reaper was told to stop
  int program_status = 0;
  int orphan_status = 0;  // of the first that crashed, or exited with a status other than 0
  bool read_input = false;
};

// The command that runs `program` under a reaper, which writes to `ending`.
Command under_reaper(Command program, const MemoryFile& ending);
// Once the reaper has ended. Nothing if it failed.
std::optional<Ending> take_ending(const MemoryFile& ending);

// Given main's arguments, and their final null. If under_reaper made them, acts as the reaper and
// gives its exit status.
std::optional<int> serve_as_reaper(std::span<char*> arguments);

}  // namespace midden::stress
