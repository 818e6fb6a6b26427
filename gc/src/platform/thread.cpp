#include "platform/thread.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "midden/internal/cancellation.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::size_t max_spins = 1024;
// A fiber's spin lets every other fiber run, so two are as good as a thousand.
constexpr std::size_t max_fiber_spins = 2;

void relax_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// A new thread inherits its creator's mask, so it has no moment without one.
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
  // glibc keeps each thread's descriptor in its stack, except for the first thread's. Thread IDs
  // would not tell: in the child of a fork, the forking thread has the process's own.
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
  // Its creator may since have been pinned to one core. If this fails, the thread still works.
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
