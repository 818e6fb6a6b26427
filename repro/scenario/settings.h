// The defaults of a scenario's heap settings, and the rules that relate one setting to another.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "repro/scenario/scenario.h"

namespace midden::repro {

inline constexpr std::uint32_t max_soak_scale = 64;

// Returns the defaults of midden::Config, with the budgets divided by `scale`, which is a power of
// two. The limit is 16 GiB and there is one helper, so that the result is the same on every
// machine.
HeapSettings library_settings(std::uint32_t scale = 1);
// Returns the settings that the scenario has unless a `heap` line changes them.
HeapSettings default_settings(const Scenario& scenario);

// Returns the reason why no heap can have these settings, or nullopt if they are valid.
std::optional<std::string> settings_error(const HeapSettings& settings);

// Returns the valid settings that are closest to these. Valid settings come back unchanged.
HeapSettings nearest_valid(HeapSettings settings);

}  // namespace midden::repro
