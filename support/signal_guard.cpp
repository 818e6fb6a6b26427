#include "support/signal_guard.h"

#include <array>
#include <cstring>
#include <utility>

#include "support/raw_output.h"
#include "support/verdict.h"

namespace midden::inline support {

// This is glibc's other name for sigaction, which TSan does not intercept. If TSan saw its own
// handler being put back, it would wrap that handler again and then crash in it.
int raw_sigaction(int signal, const struct sigaction* action,
                  struct sigaction* previous) asm("__sigaction");

namespace {

std::array<struct sigaction, NSIG> previous_actions;

bool is_from_outside(const siginfo_t& info) {
  if (info.si_code == SI_QUEUE && info.si_value.sival_int == supervisor_mark) return false;
  return info.si_code <= 0 && info.si_pid != getpid();
}

// Restores the previous handler and has the signal delivered again, so that the handler sees the
// original stack. A faulting instruction repeats its signal by itself, and any other is raised.
void on_crash_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (is_from_outside(*info)) exit_for_outside_signal(signal);
  raw_sigaction(signal, &previous_actions[static_cast<std::size_t>(signal)], nullptr);
  if (info->si_code <= 0 || signal == SIGTRAP || signal == SIGSYS) std::raise(signal);
}

}  // namespace

const char* signal_name(int signal) {
  const char* const name = sigabbrev_np(signal);
  return name != nullptr ? name : "RT";
}

void guard_against_outside_signals() {
  static bool is_guarded = false;
  if (std::exchange(is_guarded, true)) return;
  struct sigaction action{};
  action.sa_sigaction = on_crash_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : crash_signals) {
    raw_sigaction(signal, &action, &previous_actions[static_cast<std::size_t>(signal)]);
  }
}

void exit_for_outside_signal(int signal) {
  write_raw(STDERR_FILENO, outside_signal_notice);
  write_raw(STDERR_FILENO, signal_name(signal));
  write_raw(STDERR_FILENO, "\n");
  // A sanitiser intercepts _exit to do work that is unsafe here, so make the system call directly.
  while (true) syscall(SYS_exit_group, exit_no_verdict);
}

}  // namespace midden::inline support
