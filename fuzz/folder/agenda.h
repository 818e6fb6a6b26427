#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "fuzz/folder/bug.h"
#include "fuzz/worker/lane.h"

namespace midden::fuzz {

// What a campaign set out to do. It ends at whichever bound it meets first. The folder holds this
// until then, so that the campaign can be resumed.
struct Agenda {
  std::vector<Lane> lanes{};
  std::optional<std::chrono::seconds> time{};
  std::optional<std::uint64_t> scenarios{};  // over all lanes
  bool stop_at_first = false;
  std::optional<repro::Tier> judged{};  // null: every tier
  // What the folder held already, which counts towards neither bound.
  Seconds time_before{};
  std::uint64_t scenarios_before = 0;
};

}  // namespace midden::fuzz
