// Turns a random schedule into an explicit one. A run records the choices that its schedule made,
// and with_choices() writes them into the scenario, so that no random change points are needed.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "repro/report/runner_lines.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

// Both lists are in the order in which the choices were made.
struct Choices {
  std::vector<RankDraw> ranks;
  std::vector<PlacedPreemption> preemptions;  // those that changed the priorities
};

// `recorded` must come from a run of this scenario with Recording::choices.
Choices choices_in(std::span<const ScheduleLine> recorded, const Scenario& scenario);

// Returns the scenario with the recorded preemptions in place of its own preemptions and change
// points. It switches threads exactly as the recorded run did. Returns nothing if its file would be
// too long, or if no seed gives the recorded ranks.
std::optional<Scenario> with_choices(Scenario scenario, const Choices& choices);

}  // namespace midden::repro
