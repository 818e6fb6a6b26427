#include "platform/signals.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <optional>
#include <string_view>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

SignalWatcher signal_watcher;
std::array<struct sigaction, NSIG> previous_actions;
std::array<std::atomic<bool>, NSIG> passed_one_on;

// A report takes some 30 KiB of stack, and more under a sanitiser.
constexpr std::size_t report_stack_bytes = std::size_t{256} << 10U;

#if defined(__x86_64__)

#if defined(__GCC_HAVE_DWARF2_CFI_ASM)
#define MIDDEN_CFI(directive) ".cfi_" directive "\n"
#else
#define MIDDEN_CFI(directive)
#endif

// The frame pointer leads back to the old stack, so an unwinder passes from one to the other.
[[gnu::naked, gnu::noinline]] void call_on_stack(void* /*argument*/, void (* /*function*/)(void*),
                                                 std::byte* /*top*/) {
  // clang-format off
  asm("push %rbp\n"      MIDDEN_CFI("def_cfa_offset 16") MIDDEN_CFI("offset %rbp, -16")
      "mov %rsp, %rbp\n" MIDDEN_CFI("def_cfa_register %rbp")
      "mov %rdx, %rsp\n"
      "call *%rsi\n"
      "leave\n"          MIDDEN_CFI("def_cfa %rsp, 8")
      "ret\n");
  // clang-format on
}

#else

void call_on_stack(void* argument, void (*function)(void*), std::byte* /*top*/) {
  function(argument);
}

#endif

// Calls `function` on a large stack, because a runtime's alternate signal stack may be only 8 KiB,
// and the kernel's frame can take half of that. Each call maps its own stack, so threads that fault
// at the same time share nothing.
void call_on_report_stack(void* argument, void (*function)(void*)) {
  void* const stack = mmap(nullptr, report_stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return function(argument);
  call_on_stack(argument, function, static_cast<std::byte*>(stack) + report_stack_bytes);
  munmap(stack, report_stack_bytes);
}

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

// One signal that is being passed on to the previous handler.
struct Delivery {
  int signal;
  siginfo_t* info;
  ucontext_t* context;
  const void* trampoline;
  // The signal mask under which to call the previous handler. Empty if it is not to be called now.
  std::optional<sigset_t> handler_mask{};
};

// Notifies the watcher, and then does what the kernel would have done before calling the previous
// handler.
void prepare(Delivery& delivery) {
  const int signal = delivery.signal;
  const auto index = static_cast<std::size_t>(signal);
  const struct sigaction& previous = previous_actions[index];
  const bool from_instruction = delivery.info->si_code > 0;
  const bool explained =
      signal == SIGSEGV && from_instruction &&
      signal_watcher.explain({*delivery.info, *delivery.context, delivery.trampoline});
  const bool passes_on = has_handler(previous) && !explained;
  if (!passes_on || !passed_one_on[index].exchange(true)) signal_watcher.before_death(signal);

  if (!passes_on) {
    // Restore the previous action and let the signal recur, so that a sanitiser or a core dump sees
    // the original stack.
    sigaction(signal, &previous, nullptr);
    if (!from_instruction) std::raise(signal);
    return;
  }
  const auto flags = static_cast<unsigned>(previous.sa_flags);
  if ((flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  sigset_t& blocked = delivery.handler_mask.emplace();
  sigorset(&blocked, &delivery.context->uc_sigmask, &previous.sa_mask);
  if ((flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
}

// Any library function called here on the signal stack must have been called before (see
// bind_what_the_handler_calls). Otherwise the dynamic linker would use several KiB of that stack to
// bind it.
void on_signal(int signal, siginfo_t* info, void* context) {
  const int interrupted_errno = errno;
  Delivery delivery{signal, info, static_cast<ucontext_t*>(context), __builtin_return_address(0)};
  call_on_report_stack(&delivery, [](void* opaque) { prepare(*static_cast<Delivery*>(opaque)); });
  errno = interrupted_errno;
  if (!delivery.handler_mask) return;

  pthread_sigmask(SIG_SETMASK, &*delivery.handler_mask, nullptr);
  const struct sigaction& previous = previous_actions[static_cast<std::size_t>(signal)];
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  previous.sa_handler(signal);
}

void bind_what_the_handler_calls() {
  errno = 0;
  pthread_sigmask(SIG_BLOCK, nullptr, nullptr);
  // This also loads the unwinder, which a handler may not do.
  call_on_report_stack(nullptr, [](void* /*argument*/) { CallStack::here(); });
}

void install_handler(int signal) {
  struct sigaction& previous = previous_actions[static_cast<std::size_t>(signal)];
  sigaction(signal, nullptr, &previous);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  // The previous handler will run on this handler's stack, so use the stack that it asked for.
  action.sa_flags =
      SA_SIGINFO |
      (has_handler(previous) ? previous.sa_flags & (SA_ONSTACK | SA_RESTART) : SA_ONSTACK);
  // Block every signal. While a report runs on its own stack, the kernel thinks that the alternate
  // stack is free, so another signal's frame would overwrite this one.
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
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

// After a jump to a bad address, the unwinder would read the instruction there and fault again. So
// only the caller is reported.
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
  bind_what_the_handler_calls();
  ensure_alternate_stack();
  for (const int signal : fatal_signals) install_handler(signal);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
