// Holds real threads up at the collector's switch points, as change points do fibers.
//
// Waking a thread takes longer than most of a scenario's collections do. Left alone, a leader would
// finish each job before a helper came, and TSan would see nothing to compare.

#pragma once

#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// Only the tsan flavour has the switch points.
#if defined(MIDDEN_TSAN)
// For the threads that start from now on.
void inject_delays_by(const Schedule& schedule);
// Since inject_delays_by.
std::uint64_t naps_taken();
#else
inline void inject_delays_by(const Schedule& /*schedule*/) {}
inline std::uint64_t naps_taken() { return 0; }
#endif

}  // namespace midden::repro
