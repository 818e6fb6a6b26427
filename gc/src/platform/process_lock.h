#pragma once

#include <atomic>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Guards the state that all heaps share. A forking thread holds this lock across the fork, so the
// child finds that state consistent. Other threads can take the lock to wait for a fork to end.
//
// Take this lock before any of a heap's locks. It blocks the real thread, and so every fiber, so no
// switch point may come while it is held.
class ProcessLock {
 public:
  ProcessLock() { acquire(); }
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock() { release(); }

  static void acquire();
  static void release();

  // Returns a flag that is true while the calling thread waits for the lock. The lock's holder may
  // read the flag until that thread exits.
  static const std::atomic<bool>& waiting_flag();
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
