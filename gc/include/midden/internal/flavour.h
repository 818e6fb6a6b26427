// Each flavour of the collector lives in its own inline namespace, so that code compiled for one
// cannot link against another.

#pragma once

#if defined(MIDDEN_CHECKED)
#define MIDDEN_FLAVOUR checked
#elif defined(MIDDEN_TSAN)
#define MIDDEN_FLAVOUR tsan
#else
#define MIDDEN_FLAVOUR release
#endif

namespace midden::inline MIDDEN_FLAVOUR::internal {

enum class Flavour { release, checked, tsan };

inline constexpr Flavour flavour = Flavour::MIDDEN_FLAVOUR;

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
