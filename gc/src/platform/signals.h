// Hears of the signals that end a process, and passes each on to the handler that was there before.

#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <span>

#include "platform/call_stack.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// A memory access that the processor refused.
class Fault {
 public:
  // `trampoline` is where the signal handler will return to.
  Fault(const siginfo_t& info, const ucontext_t& context, const void* trampoline)
      : info_(info), context_(context), trampoline_(trampoline) {}

  // Zero if it could be no address at all, as a word with high tag bits cannot.
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(info_.si_addr); }
  // Then one of these holds it.
  std::span<const std::uintptr_t> registers() const;
  // "read", "write" or "jump"; "access" where the processor does not tell.
  const char* access() const;
  CallStack stack() const;

 private:
  const siginfo_t& info_;
  const ucontext_t& context_;
  const void* trampoline_;
};

// Both run in the signal handler, on a stack of their own, with every signal blocked.
struct SignalWatcher {
  // Says whether the fault was the watcher's own doing, and so is fatal.
  bool (*explain)(const Fault& fault);
  // Also called for the first of each signal that another handler gets, which may or may not
  // survive it.
  void (*before_death)(int signal);
};

// Once in a process. Gives the calling thread an alternate stack if it has none.
void watch_fatal_signals(SignalWatcher watcher);

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
