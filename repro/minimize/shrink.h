// Shrinks a scenario for as long as a predicate holds. It runs nothing itself.
//
//   const Scenario small = shrink(big, [&](const Scenario& s) { return fails_the_same_way(s); });

#pragma once

#include <functional>
#include <optional>

#include "repro/minimize/choices.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

using Predicate = std::function<bool(const Scenario&)>;
// Runs a scenario, and gives the choices that its schedule made. Null if they cannot be had.
using Recorder = std::function<std::optional<Choices>(const Scenario&)>;

// Requires that the predicate holds for `scenario`. It is asked only about valid scenarios within
// the limits, each simpler than the last that it accepted, and never twice about the same one. The
// flavour says whether other schedules are worth trying.
Scenario shrink(Scenario scenario, const Predicate& still_fails, Flavour flavour = Flavour::checked,
                const Recorder& record = {});

}  // namespace midden::repro
