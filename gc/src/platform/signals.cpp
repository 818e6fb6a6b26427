#include "platform/signals.h"

#include <ucontext.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

SignalWatcher signal_watcher;
std::array<struct sigaction, NSIG> previous_actions;
std::atomic<bool> passed_one_on = false;

const char* access_in([[maybe_unused]] const void* context) {
#if defined(__x86_64__)
  constexpr greg_t write_bit = 2;
  const greg_t error = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR];
  return (error & write_bit) != 0 ? "write" : "read";
#else
  return "access";
#endif
}

// Does what the kernel would have done with the previous action.
void pass_on(int signal, siginfo_t* info, void* context, const struct sigaction& previous) {
  if ((static_cast<unsigned>(previous.sa_flags) & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  previous.sa_handler(signal);
}

void on_signal(int signal, siginfo_t* info, void* context) {
  const int interrupted_errno = errno;
  const struct sigaction& previous = previous_actions[static_cast<std::size_t>(signal)];
  const bool from_instruction = info->si_code > 0;
  const bool explained =
      signal == SIGSEGV && from_instruction &&
      signal_watcher.explain({reinterpret_cast<std::uintptr_t>(info->si_addr), access_in(context),
                              CallStack::interrupted(__builtin_return_address(0))});
  const bool is_handled = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
  if (explained || !is_handled || !passed_one_on.exchange(true))
    signal_watcher.before_death(signal);
  errno = interrupted_errno;

  if (is_handled && !explained) return pass_on(signal, info, context, previous);
  // The signal comes again, so that a sanitiser or a core dump sees the stack as it was.
  sigaction(signal, &previous, nullptr);
  if (!from_instruction) std::raise(signal);
}

void ensure_alternate_stack() {
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
  alignas(16) static std::array<std::byte, std::size_t{128} << 10U> memory;
  const stack_t alternate{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&alternate, nullptr);
}

}  // namespace

void watch_fatal_signals(SignalWatcher watcher) {
  signal_watcher = watcher;
  CallStack::here();  // loads the unwinder, which a handler may not do
  ensure_alternate_stack();

  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : fatal_signals) {
    sigaction(signal, &action, &previous_actions[static_cast<std::size_t>(signal)]);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
