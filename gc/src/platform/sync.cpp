#include "platform/sync.h"

#include <ctime>

#include "midden/internal/cancellation.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

Nanoseconds now() {
  if (Hooks* const installed = hooks()) return installed->now();
  return std::chrono::steady_clock::now().time_since_epoch();
}

Nanoseconds cpu_time() {
  if (Hooks* const installed = hooks()) return installed->now();
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + Nanoseconds(used.tv_nsec);
}

void Mutex::lock() {
  if (Hooks* const installed = hooks()) {
    installed->switch_point(Access::lock, this);
    while (held_by_fiber_) installed->block(this, std::nullopt);
    held_by_fiber_ = true;
  } else {
    mutex_.lock();
  }
}

// Unlocking has no switch point, because it also happens while an exception unwinds the stack.
void Mutex::unlock() {
  if (Hooks* const installed = hooks()) {
    held_by_fiber_ = false;
    installed->wake_all(this);
  } else {
    mutex_.unlock();
  }
}

void ConditionVariable::sleep(Mutex& mutex, std::optional<Nanoseconds> deadline) {
  if (Hooks* const installed = hooks()) {
    mutex.unlock();
    installed->block(this, deadline);
    mutex.lock();
    return;
  }
  const NoCancellationScope no_cancellation;
  std::unique_lock lock(mutex.mutex_, std::adopt_lock);
  if (deadline) {
    condition_.wait_until(lock, std::chrono::steady_clock::time_point(*deadline));
  } else {
    condition_.wait(lock);
  }
  lock.release();
}

void ConditionVariable::notify_all() {
  if (Hooks* const installed = hooks()) {
    installed->wake_all(this);
  } else {
    condition_.notify_all();
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
