// Locks and the clock. With hooks installed they block fibers and read virtual time.

#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

using Nanoseconds = std::chrono::nanoseconds;

// Returns the time on a monotonic clock.
Nanoseconds now();
// Returns the CPU time that the calling thread has used.
Nanoseconds cpu_time();

class Mutex {
 public:
  void lock();
  void unlock();
  // Serves assertions. It always returns true on real threads, because only fibers track the state.
  bool may_be_held() const { return hooks() == nullptr || held_by_fiber_; }

 private:
  friend class ConditionVariable;

  std::mutex mutex_;
  bool held_by_fiber_ = false;
};

using Lock = std::lock_guard<Mutex>;

// Releases a held mutex for as long as it lives.
class Unlock {
 public:
  explicit Unlock(Mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;
  ~Unlock() { mutex_.lock(); }

 private:
  Mutex& mutex_;
};

class ConditionVariable {
 public:
  // Waits until `done()` is true, and returns false if the deadline comes first. Requires `mutex`.
  template <class Predicate>
  bool wait(Mutex& mutex, Predicate done, std::optional<Nanoseconds> deadline = std::nullopt) {
    while (!done()) {
      if (deadline && now() >= *deadline) return false;
      sleep(mutex, deadline);
    }
    return true;
  }

  void notify_all();

  // Resets the variable in the child of a fork. Otherwise a notification could wait forever for a
  // missing thread to wake.
  void forget_waiters() { std::construct_at(&condition_); }

 private:
  void sleep(Mutex& mutex, std::optional<Nanoseconds> deadline);

  std::condition_variable condition_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
