// Keeps a signal that another process sent from passing for a crash.
//
// A sanitiser reports `kill -SEGV` just as it does a wild write. Only the process that gets the
// signal can tell who sent it.

#pragma once

#include <csignal>
#include <string_view>

namespace midden::inline support {

// What a process gets for a mistake of its own.
inline constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

// A supervisor queues this with a signal by which it asks where a process is. The guard lets that
// through.
inline constexpr int supervisor_mark = 0x6d696464;

// The rest of the signal's name follows.
inline constexpr std::string_view outside_signal_notice = "stopped from outside by SIG";

// From now on, a crash signal from another process prints the notice, and ends this one with status
// 2. Any other goes to the handler that it has now, so call this once that is installed. Later
// calls do nothing.
void guard_against_outside_signals();

// Ends this process in the same way. Safe in a signal handler.
[[noreturn]] void exit_for_outside_signal(int signal);

}  // namespace midden::inline support
