// What a run's schedule decided, and a scenario that decides the same with no change points.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "repro/report/schedule_lines.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

// Each list is in the order of time.
struct Choices {
  std::vector<RankDraw> ranks;
  std::vector<PlacedPreemption> preemptions;  // listed or random, if they changed the priorities
};

// From a run of this scenario with Recording::choices.
Choices choices_in(std::span<const ScheduleLine> recorded, const Scenario& scenario);

// The scenario with those preemptions in place of its own and of its change points. It switches
// exactly as the recorded run did. Null if its file would be too long, or no seed gives its ranks.
std::optional<Scenario> with_choices(Scenario scenario, const Choices& choices);

}  // namespace midden::repro
