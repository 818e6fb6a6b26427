// A step's preemptions as one list, whichever of the step's two fields holds each.

#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// How many of a thread's own switch points Step::preemptions covers.
inline constexpr std::uint32_t preemption_bits = std::numeric_limits<std::uint64_t>::digits;

// Sorted, so the thread's own come first.
std::vector<Preemption> preemptions_of(const Step& step);
void set_preemptions(Step& step, std::span<const Preemption> preemptions);

// Whether the step lists this switch point, either for its turn or for every turn.
bool is_preempted_at(const Step& step, Preemption place);

std::size_t preemption_count(const Scenario& scenario);

// A preemption, and the step in which it counts.
struct PlacedPreemption {
  StepIndex step;
  Preemption preemption;
};

std::vector<PlacedPreemption> preemptions_of(const Scenario& scenario);
// Replaces those of every step.
void set_preemptions(Scenario& scenario, std::span<const PlacedPreemption> preemptions);

}  // namespace midden::repro
