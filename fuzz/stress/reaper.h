// Makes a run last until every process that it started has ended, since any of them may show the
// bug.
//
// midden-stress starts each run under a copy of itself, called the reaper. The reaper is a
// subreaper, so the kernel makes it the parent of all the run's orphans, daemons included. It waits
// for them, or kills them if midden-stress signals it or dies.

#pragma once

#include <optional>
#include <span>

#include "fuzz/stress/memory_file.h"
#include "support/process.h"

namespace midden::stress {

// How a run ended.
struct Ending {
  int start_error = 0;         // the errno, if the program could not be started
  bool program_ended = false;  // before the reaper was told to stop
  ExitStatus program_status;
  ExitStatus orphan_status;  // of the first orphan that crashed or exited with an error
  bool read_input = false;
};

// Returns a command that runs `program` under a reaper, which writes an Ending to `ending`.
Command under_reaper(Command program, const MemoryFile& ending);
// Call this once the reaper has ended. Returns nothing if the reaper failed.
std::optional<Ending> take_ending(const MemoryFile& ending);

// Takes main's arguments, including the final null. If under_reaper() made them, this acts as the
// reaper and returns its exit status.
std::optional<int> serve_as_reaper(std::span<char*> arguments);

}  // namespace midden::stress
