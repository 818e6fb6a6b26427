// Prevents a signal that another process sent from being mistaken for a crash.
//
// A sanitiser reports `kill -SEGV` exactly as it reports a wild write. Only the process that
// receives the signal can find out who sent it, so the guard runs inside that process.

#pragma once

#include <csignal>
#include <string_view>

namespace midden::inline support {

// The signals that a process receives for a mistake of its own.
inline constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

// A parent attaches this value to the SIGABRT with which it stops a hung child. The guard lets that
// signal through, so that the child prints its stack.
inline constexpr int supervisor_mark = 0x6d696464;

// The signal's name follows this notice, without its "SIG".
inline constexpr std::string_view outside_signal_notice = "stopped from outside by SIG";

// Returns "TERM" for SIGTERM, and "RT" for any real-time signal.
const char* signal_name(int signal);

// After this call, a crash signal from another process prints the notice and ends this process with
// status 2. A real crash still goes to the handler that is installed now, so install that first.
// Later calls do nothing.
void guard_against_outside_signals();

// Prints the notice and exits with status 2. It is safe to call in a signal handler.
[[noreturn]] void exit_for_outside_signal(int signal);

}  // namespace midden::inline support
