#include "midden/internal/check.h"

#include <cstdio>
#include <cstdlib>

#include "midden/internal/cancellation.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

void check_failed(const char* rule, const char* file, int line) {
  const platform::NoCancellationScope no_cancellation;
  std::fprintf(stderr, "midden: check failed: %s (%s:%d)\n", rule, file, line);
  std::abort();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
