#pragma once

#include <pthread.h>

namespace midden::repro {

// Keeps a cancellation pending across the runner's own system calls. The collector has the like,
// but that is under test.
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
