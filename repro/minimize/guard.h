// Makes a minimised race fit to guard against its bug after the switch points have moved.

#pragma once

#include <optional>

#include "repro/minimize/minimize.h"
#include "repro/scenario/failure_rate.h"

namespace midden::repro {

// Measures how often other schedules make `small` fail. Gives it a `schedules` line to match, and
// requires only probes that fired in every failure and, if any run passed, in one of those too.
// Null, with nothing changed, if the schedule cannot matter.
std::optional<FailureRate> make_guard(Launcher& launcher, Minimized& small,
                                      const MinimizeOptions& options);

}  // namespace midden::repro
