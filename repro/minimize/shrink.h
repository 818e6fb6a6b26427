// Shrinks a scenario for as long as a predicate holds. It runs nothing itself.
//
//   const Scenario small = shrink(big, [&](const Scenario& s) { return fails_the_same_way(s); });

#pragma once

#include <functional>

#include "repro/scenario/flavour.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

using Predicate = std::function<bool(const Scenario&)>;

// Requires that the predicate holds for `scenario`. It is asked only about valid scenarios within
// the limits, each simpler than the last that it accepted, and never twice about the same one. The
// flavour says whether other schedules are worth trying.
Scenario shrink(Scenario scenario, const Predicate& still_fails,
                Flavour flavour = Flavour::checked);

}  // namespace midden::repro
