// The collector's own threads. With hooks installed they are fibers.

#pragma once

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// The cores that the constructing thread was allowed to run on, at the time of construction.
class Cores {
 public:
  Cores();
  std::size_t count() const;

 private:
  friend class Thread;

  cpu_set_t set_{};  // empty if the machine has more cores than a cpu_set_t holds
};

// Identifies the process. A change means that this is the child of a fork, which has none of its
// parent's other threads.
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

// Returns a live thread's stack, including its thread-local storage, which a later thread may
// reuse. Returns empty bounds for the process's initial stack, which is never reused.
StackBounds reusable_stack_of(pthread_t thread);
// Returns the CPU time that a live thread has used.
std::chrono::nanoseconds cpu_time_of(pthread_t thread);

// A thread that blocks every signal except its own faults, so that the embedder's handlers and
// sigwait receive all the others.
class Thread {
 public:
  // Returns false if the OS refuses. This object must not move while the thread runs.
  [[nodiscard]] bool start(void (*body)(void* argument), void* argument, const Cores& cores);
  // Requires that start() succeeded.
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
  // Spins briefly and returns true. Returns false instead once the total spin has lasted about as
  // long as a sleep and a wake would.
  bool spin();
  // Spins briefly, or yields the core if spin() has reached its limit.
  void wait();

 private:
  std::size_t spins_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
