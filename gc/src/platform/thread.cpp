#include "platform/thread.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "midden/internal/cancellation.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::size_t max_spins = 1024;
// Each spin on a fiber lets every other fiber run, so two spins are enough.
constexpr std::size_t max_fiber_spins = 2;

void relax_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Blocks signals while a thread is created. The new thread inherits the mask, so it never runs with
// them unblocked.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Cores::Cores() { sched_getaffinity(0, sizeof set_, &set_); }

std::size_t Cores::count() const { return static_cast<std::size_t>(std::max(CPU_COUNT(&set_), 1)); }

ProcessId process_id() {
  Hooks* const installed = hooks();
  return ProcessId{installed != nullptr ? installed->forks() : getpid()};
}

StackBounds reusable_stack_of(pthread_t thread) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(thread, &attributes) != 0) return {};
  void* start = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  const StackBounds stack{reinterpret_cast<std::uintptr_t>(start), bytes};
  // Detect the initial stack by where the thread's descriptor lies: glibc keeps it in the stack for
  // every thread but the first. Thread IDs would not work, because in the child of a fork the
  // forking thread's ID equals the process ID.
  return stack.contains(reinterpret_cast<const void*>(thread)) ? stack : StackBounds{};
}

std::chrono::nanoseconds cpu_time_of(pthread_t thread) {
  clockid_t clock{};
  timespec used{};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

bool Thread::start(void (*body)(void*), void* argument, const Cores& cores) {
  if (refused(Resource::threads)) return false;
  body_ = body;
  argument_ = argument;
  if (Hooks* const installed = hooks()) {
    is_fiber_ = true;
    return installed->start_fiber([](void* self) { static_cast<Thread*>(self)->run(); }, this);
  }
  const SignalsBlocked blocked;
  const auto enter = [](void* self) -> void* {
    pthread_setname_np(pthread_self(), "midden-helper");
    static_cast<Thread*>(self)->run();
    return nullptr;
  };
  if (pthread_create(&thread_, nullptr, enter, this) != 0) return false;
  // Set the affinity, because the creating thread may have been pinned to one core since `cores`
  // was read. A failure is harmless.
  pthread_setaffinity_np(thread_, sizeof cores.set_, &cores.set_);
  return true;
}

void Thread::run() {
  body_(argument_);
  if (Hooks* const installed = hooks(); installed != nullptr && is_fiber_) {
    fiber_ended_ = true;
    installed->wake_all(this);
  }
}

void Thread::join() {
  if (Hooks* const installed = hooks(); installed != nullptr && is_fiber_) {
    while (!fiber_ended_) installed->block(this, std::nullopt);
  } else {
    const NoCancellationScope no_cancellation;
    pthread_join(thread_, nullptr);
  }
}

bool Spinner::spin() {
  Hooks* const installed = hooks();
  if (spins_ == (installed != nullptr ? max_fiber_spins : max_spins)) return false;
  ++spins_;
  if (installed != nullptr) {
    installed->yield();
  } else {
    relax_core();
  }
  return true;
}

void Spinner::wait() {
  if (spin()) return;
  if (Hooks* const installed = hooks()) {
    installed->yield();
  } else {
    sched_yield();
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
