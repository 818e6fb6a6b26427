// The fuzz budget: limits on the size and estimated cost of one fuzzed scenario. The limits are
// low, because many short runs find more bugs than a few long ones.

#pragma once

#include <cstddef>
#include <cstdint>

#include "fuzz/generator/random.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

inline constexpr std::size_t max_fuzzed_steps = 240;
inline constexpr std::size_t max_fuzzed_faults = 3;

// How much of the budget trim_to_budget leaves a scenario: usually a small part, or all of it.
enum class Share : std::uint8_t { usual, whole };
// The maximum size of a libFuzzer input. The text of any scenario within the budget fits in it.
inline constexpr std::size_t max_input_bytes = 16384;

bool is_within_budget(const repro::Scenario& scenario);

// Removes or shrinks steps until the scenario fits its share of the budget. Long runs raise more
// coverage counters, so without this the corpus would fill with them and slow the fuzzer down.
void trim_to_budget(repro::Scenario& scenario, Random& random, Share share = Share::usual);

}  // namespace midden::fuzz
