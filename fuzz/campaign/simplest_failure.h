// Helps to tell whether two signatures are one bug. A bug can fail in many ways, but its failures
// tend to shrink to the same simplest one once the minimiser may change the signature.

#pragma once

#include "repro/minimize/minimize.h"

namespace midden::fuzz {

// Shrinks a minimised scenario further, accepting any failure, and returns the signature that it
// ends on. The scenario is already so small that it is unlikely to slip into a different bug.
std::string simplest_signature(repro::Launcher& launcher, const repro::Minimized& small,
                               repro::MinimizeOptions options);

}  // namespace midden::fuzz
