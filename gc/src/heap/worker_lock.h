#pragma once

#include <mutex>

#include "midden/internal/check.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Guards the little that helpers change in common: the supply of blocks, and the sets of spilled
// objects. While no helper is at work, locking it does nothing.
class WorkerLock {
 public:
  using Guard = std::lock_guard<WorkerLock>;

  // Requires that no helper is at work.
  void set_needed(bool needed) { needed_ = needed; }

  void lock() {
    if (needed_) mutex_.lock();
  }
  void unlock() {
    if (needed_) mutex_.unlock();
  }
  void assert_held() const {
    MIDDEN_ASSERT(!needed_ || mutex_.may_be_held(), "helpers share this only under their lock");
  }

 private:
  bool needed_ = false;
  platform::Mutex mutex_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
