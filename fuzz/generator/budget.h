// How much one fuzzed scenario may cost. Many short runs find more than a few long ones.

#pragma once

#include <cstddef>
#include <cstdint>

#include "fuzz/generator/random.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

inline constexpr std::size_t max_fuzzed_steps = 240;
inline constexpr std::size_t max_fuzzed_faults = 3;

// How much of the budget a scenario may take.
enum class Share : std::uint8_t { usual, whole };
// Room for the text of any scenario within the budget.
inline constexpr std::size_t max_input_bytes = 16384;

bool is_within_budget(const repro::Scenario& scenario);

// Cuts the scenario down to an allowance that is usually a small part of the budget. Coverage
// counts favour long runs, so without this the corpus would slow the fuzzer down as it grew.
void trim_to_budget(repro::Scenario& scenario, Random& random, Share share = Share::usual);

}  // namespace midden::fuzz
