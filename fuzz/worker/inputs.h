// libFuzzer's inputs are the text of scenarios. Each lane has its own way to make them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "fuzz/worker/lane.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Null if the input is malformed, costs too much, or is not the lane's kind of scenario.
std::optional<repro::Scenario> accept(std::string_view input, Lane lane);

// Each writes a scenario's text into `out` and gives its length, or zero if it does not fit. The
// inputs may be anything at all, and may overlap `out`.
std::size_t mutate_text(std::string_view input, std::span<char> out, Lane lane, std::uint32_t seed);
std::size_t cross_over_text(std::string_view input, std::string_view donor, std::span<char> out,
                            Lane lane, std::uint32_t seed);

}  // namespace midden::fuzz
