// Hears of the signals that end a process, and passes each on to the handler that was there before.

#pragma once

#include <cstdint>

#include "platform/call_stack.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// A memory access that the processor refused.
struct Fault {
  std::uintptr_t address;
  const char* access;  // "read" or "write"; "access" where the processor does not tell
  CallStack stack;
};

// Both run in the signal handler.
struct SignalWatcher {
  // Says whether the fault was the watcher's own doing, and so is fatal.
  bool (*explain)(const Fault& fault);
  // Also called for the first signal that another handler gets, which may or may not survive it.
  void (*before_death)(int signal);
};

// Once in a process. Gives the calling thread an alternate stack if it has none.
void watch_fatal_signals(SignalWatcher watcher);

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
