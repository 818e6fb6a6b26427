// Reads and writes a step's preemptions as one list. A Step stores them in two fields: a bit mask
// for the common ones, and a vector for the rest.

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

// The list is sorted, so the thread's own preemptions come before its helpers'.
std::vector<Preemption> preemptions_of(const Step& step);
void set_preemptions(Step& step, std::span<const Preemption> preemptions);

// Returns whether the step lists this switch point, either for the given turn or for every turn.
bool is_preempted_at(const Step& step, Preemption place);

// A preemption, and the step that lists it.
struct PlacedPreemption {
  StepIndex step;
  Preemption preemption;
};

std::vector<PlacedPreemption> preemptions_of(const Scenario& scenario);
// Replaces the preemptions of every step.
void set_preemptions(Scenario& scenario, std::span<const PlacedPreemption> preemptions);

std::size_t preemption_count(const Scenario& scenario);

}  // namespace midden::repro
