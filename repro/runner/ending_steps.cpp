// Steps that end a thread while it is attached: by returning, or by cancellation. A new thread then
// goes on with the remaining steps. A fiber cannot end so, and only detaches.

#include <pthread.h>

#include <mutex>

#include "repro/runner/actor.h"

namespace midden::repro {

void Actor::take_over_thread() {
  if (std::exchange(has_begun_, true) && !std::exchange(thread_is_ending_, false)) {
    run_.report(Promise::execution, "cancelled-in-library",
                "a call into the collector acted on a pending cancellation");
  }
  if (tested_ != nullptr) {
    std::exchange(own_roots_, nullptr)->note_thread_gone();
    tested_ = nullptr;
    run_.leave_heap(place_);
  }
  const std::lock_guard lock(executor_);
  if (is_cancelled()) executor_.cancel(step_.thread);
}

void Actor::end_thread() {
  if (!executor_.replace_thread()) return detach();
  thread_is_ending_ = true;
  if (tested_ == nullptr) return;
  read_lent_objects();
  own_roots_->leave_attached();
}

void Actor::cancel() {
  const std::lock_guard lock(executor_);
  executor_.cancel(step_.thread);
  is_cancelled_.store(true, std::memory_order_relaxed);
}

void Actor::test_cancel() {
  {
    const std::lock_guard lock(executor_);
    if (!is_cancelled_.exchange(false, std::memory_order_relaxed)) return;
  }
  end_thread();
  if (!thread_is_ending_) return;
  run_.count(&Exercise::cancellations);
  pthread_testcancel();
  run_.report(Promise::execution, "lost-cancellation",
              "a cancelled thread passed its own cancellation point");
}

}  // namespace midden::repro
