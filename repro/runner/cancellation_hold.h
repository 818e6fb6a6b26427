#pragma once

#include <pthread.h>

namespace midden::repro {

// Disables thread cancellation while it lives, so that the runner's own system calls do not act on
// a pending one. The collector has a similar class, but the runner must not rely on the code it
// tests.
class CancellationHold {
 public:
  CancellationHold() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_before_); }
  CancellationHold(const CancellationHold&) = delete;
  CancellationHold& operator=(const CancellationHold&) = delete;
  ~CancellationHold() { pthread_setcancelstate(state_before_, nullptr); }

 private:
  int state_before_ = 0;
};

}  // namespace midden::repro
