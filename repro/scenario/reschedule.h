// Makes other schedules for a scenario's steps.

#pragma once

#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// If a scenario lists preemptions, one schedule in this many only shifts them. Each of the others
// is fresh: it owes nothing to the scenario's own.
inline constexpr std::uint64_t shifted_schedule_period = 4;
// In switch points, either way.
inline constexpr int max_preemption_shift = 8;

// The same steps under another schedule, which depends on nothing but the seed.
Scenario rescheduled(Scenario scenario, std::uint64_t seed);

bool lists_preemptions(const Scenario& scenario);

// With no seed and no preemptions, so that every schedule made from it is fresh.
Scenario without_schedule(Scenario scenario);

// A series of schedules takes consecutive seeds, from this one on. Two series from different seeds
// have no schedule in common, however close those seeds are.
std::uint64_t first_seed_of_series(std::uint64_t seed);

}  // namespace midden::repro
