#include "platform/signals.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <string_view>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

SignalWatcher signal_watcher;
std::array<struct sigaction, NSIG> previous_actions;
std::array<std::atomic<bool>, NSIG> passed_one_on;

// Does what the kernel would have done with the previous action.
void pass_on(int signal, siginfo_t* info, ucontext_t* context, const struct sigaction& previous) {
  const auto flags = static_cast<unsigned>(previous.sa_flags);
  if ((flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  sigset_t blocked;
  sigorset(&blocked, &context->uc_sigmask, &previous.sa_mask);
  if ((flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if ((flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  previous.sa_handler(signal);
}

void on_signal(int signal, siginfo_t* info, void* opaque_context) {
  const int interrupted_errno = errno;
  auto* const context = static_cast<ucontext_t*>(opaque_context);
  const auto index = static_cast<std::size_t>(signal);
  const struct sigaction& previous = previous_actions[index];
  const bool from_instruction = info->si_code > 0;
  const bool explained = signal == SIGSEGV && from_instruction &&
                         signal_watcher.explain({*info, *context, __builtin_return_address(0)});
  const bool is_handled = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
  if (explained || !is_handled || !passed_one_on[index].exchange(true)) {
    signal_watcher.before_death(signal);
  }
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

#if defined(__x86_64__)

std::span<const std::uintptr_t> Fault::registers() const {
  return {reinterpret_cast<const std::uintptr_t*>(context_.uc_mcontext.gregs), REG_RSP};
}

const char* Fault::access() const {
  constexpr greg_t write_bit = 2;
  if (info_.si_code == SI_KERNEL) return "access";
  if (static_cast<std::uintptr_t>(context_.uc_mcontext.gregs[REG_RIP]) == address()) return "jump";
  return (context_.uc_mcontext.gregs[REG_ERR] & write_bit) != 0 ? "write" : "read";
}

// After a jump the unwinder would read the instruction, and fault again.
CallStack Fault::stack() const {
  if (access() != std::string_view("jump")) return CallStack::interrupted(trampoline_);
  return CallStack::of_call(*reinterpret_cast<void* const*>(context_.uc_mcontext.gregs[REG_RSP]));
}

#else

std::span<const std::uintptr_t> Fault::registers() const { return {}; }
const char* Fault::access() const { return "access"; }
CallStack Fault::stack() const { return CallStack::interrupted(trampoline_); }

#endif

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
