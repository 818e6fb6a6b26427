// Shrinks a scenario for as long as a predicate holds. It runs no scenario itself.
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
// Runs a scenario and returns the choices that its schedule made, if they can be recorded.
using Recorder = std::function<std::optional<Choices>(const Scenario&)>;

// Requires that the predicate holds for `scenario`. The predicate is asked only about valid
// scenarios within the limits, each simpler than the last one that it accepted, and never twice
// about the same one. The flavour decides whether other schedules are worth trying.
Scenario shrink(Scenario scenario, const Predicate& still_fails, Flavour flavour = Flavour::checked,
                const Recorder& record = {});

}  // namespace midden::repro
