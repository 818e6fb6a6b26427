// The collector's own threads. With hooks installed they are fibers.

#pragma once

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Those that the thread which made this could run on, at that time.
class Cores {
 public:
  Cores();
  std::size_t count() const;

 private:
  friend class Thread;

  cpu_set_t set_{};  // empty if the machine has too many for it
};

// It changes in the child of a fork, which has none of its parent's other threads.
enum class ProcessId : std::int64_t {};
ProcessId process_id();

struct StackBounds {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;

  bool empty() const { return bytes == 0; }
  bool contains(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - start < bytes;
  }
};

// The memory that a later thread may be given: a living thread's stack, with its thread-local
// storage. It is empty for the stack that the process started on.
StackBounds reusable_stack_of(pthread_t thread);
// What a living thread has used.
std::chrono::nanoseconds cpu_time_of(pthread_t thread);

// Takes no signal but its own faults, so the embedder's handlers and sigwait see them all.
class Thread {
 public:
  // False if the OS refuses. The object must not move while the thread runs.
  [[nodiscard]] bool start(void (*body)(void* argument), void* argument, const Cores& cores);
  // Requires that it started.
  void join();

 private:
  void run();

  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  pthread_t thread_{};
  bool is_fiber_ = false;
  bool fiber_ended_ = false;
};

// Paces a loop that waits for another thread.
class Spinner {
 public:
  // Waits a moment, unless it has already spun for about as long as a sleep and a wake would take.
  bool spin();
  // Always waits a moment, and in the end gives its core away to do so.
  void wait();

 private:
  std::size_t spins_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
