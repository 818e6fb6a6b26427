#pragma once

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

[[noreturn, gnu::cold]] void check_failed(const char* rule, const char* file, int line);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal

// Aborts, in every flavour, if `condition` is false. `rule` is the message: it states what should
// have been true.
#define MIDDEN_CHECK(condition, rule) \
  ((condition) ? void() : ::midden::internal::check_failed(rule, __FILE__, __LINE__))

// Like MIDDEN_CHECK, but compiled out of the release flavour.
#if defined(MIDDEN_CHECKED) || defined(MIDDEN_TSAN)
#define MIDDEN_ASSERT(condition, rule) MIDDEN_CHECK(condition, rule)
#else
#define MIDDEN_ASSERT(condition, rule) static_cast<void>(sizeof(condition))
#endif
