// One bug fails in many ways. Its plainest failure is what they have in common.

#pragma once

#include <string>

#include "repro/launch/launcher.h"
#include "repro/minimize/minimize.h"

namespace midden::fuzz {

// The signature of the simplest failure of any kind that lies near a minimised one. So little is
// left of that scenario that it can hardly slip into another bug.
std::string plainest_signature(repro::Launcher& launcher, const repro::Minimized& small,
                               repro::MinimizeOptions options);

}  // namespace midden::fuzz
