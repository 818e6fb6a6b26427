// Races, as JSON, as a table and as a chart. `peers` are all that were entered, built or not.

#pragma once

#include <filesystem>
#include <list>
#include <span>
#include <string>

#include "bench/driver/race.h"

namespace midden::bench {

inline constexpr const char* own_name = "Midden";

// These two throw std::runtime_error if a worker gave no wall time. The table has each peer at its
// fastest, and JSON has every variant.
Json json_of(const Race& race);
std::string print_race(const Race& race, std::span<const Peer> peers);

// Throws as plot.h does.
void plot_races(const std::filesystem::path& svg_file, const std::list<Race>& races,
                std::span<const Peer> peers);

}  // namespace midden::bench
