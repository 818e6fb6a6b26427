// Turns a minimised race into a regression case that still finds its bug after edits to the
// collector have moved the switch points.

#pragma once

#include <optional>

#include "repro/minimize/minimize.h"
#include "repro/scenario/failure_rate.h"

namespace midden::repro {

// Measures how often `small` fails under other schedules, and gives it a `schedules` line that asks
// for enough of them. Its `require` lines then name only probes that fired in every failing run
// and, if any run passed, in a passing run too. If the schedule cannot matter, this changes nothing
// and returns nothing.
std::optional<FailureRate> make_guard(Launcher& launcher, Minimized& small,
                                      const MinimizeOptions& options);

}  // namespace midden::repro
