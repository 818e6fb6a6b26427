#pragma once

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Defers any pthread_cancel of the calling thread until the scope ends. Cancellation unwinds the
// stack, which would leave a pause half done or abort in a noexcept function.
class NoCancellationScope {
 public:
  NoCancellationScope();
  NoCancellationScope(const NoCancellationScope&) = delete;
  NoCancellationScope& operator=(const NoCancellationScope&) = delete;
  ~NoCancellationScope();

 private:
  int state_before_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
