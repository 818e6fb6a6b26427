#pragma once

#include <atomic>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Guards what all heaps share. A thread holds it across its fork, so the child finds all that
// whole, and taking it is a way to wait for a fork to end.
//
// It comes before any lock of a heap. It blocks the real thread, so no switch point may come while
// it is held.
class ProcessLock {
 public:
  ProcessLock() { acquire(); }
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock() { release(); }

  static void acquire();
  static void release();

  // Whether the calling thread waits for the lock. The holder may read it until that thread ends.
  static const std::atomic<bool>& waiting_flag();
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
