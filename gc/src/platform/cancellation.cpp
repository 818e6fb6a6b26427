#include "midden/internal/cancellation.h"

#include <pthread.h>

#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Does nothing on fibers, which share one thread's cancellation state and would restore it out of
// order.

NoCancellationScope::NoCancellationScope() {
  if (hooks() == nullptr) pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_before_);
}

NoCancellationScope::~NoCancellationScope() {
  if (hooks() == nullptr) pthread_setcancelstate(state_before_, nullptr);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
