// One requirement of an objective, held against what was measured.

#pragma once

#include "bench/driver/comparison.h"
#include "bench/driver/objective.h"

namespace midden::bench {

// No regression means no growth at all in an exact counter, and none past the noise in the rest.
// Any other requirement comes back as it is.
Requirement with_tolerance(Requirement requirement, const Catalogue& catalogue);

// The intervals need no widening for their number: an objective passes only if every one does.
Check judge(const Requirement& requirement, Pairing sides, double confidence);

}  // namespace midden::bench
