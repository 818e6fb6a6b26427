// What one run of a campaign is to do: what was asked, less what its folder shows to be done.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fuzz/folder/agenda.h"
#include "fuzz/folder/limits.h"
#include "fuzz/folder/summary.h"
#include "repro/launch/launcher.h"

namespace midden::fuzz {

using Clock = std::chrono::steady_clock;

inline constexpr std::chrono::minutes default_time{1};
// A shorter campaign would spend longer building the slow lanes than running them.
inline constexpr std::chrono::minutes time_for_all_lanes{10};

// How much of the machine a run may take.
struct Resources {
  std::size_t jobs = 1;
  std::size_t worker_memory_bytes = repro::default_memory_limit_bytes;
  std::uintmax_t min_free_disk_bytes = 64U << 20U;
};

// The run ends at whichever bound it meets first.
struct Plan {
  std::vector<Lane> lanes{};
  std::optional<Seconds> time{};
  std::optional<std::uint64_t> scenarios{};  // over all lanes
  bool stop_at_first = false;
  repro::Tier judged = repro::Tier::midden;
  Resources resources{};
  std::uint32_t seed = 0;
  Guidance guidance = Guidance::coverage;
};

// Fills in what the user left out of `asked`. An unfinished agenda goes on, unless `asked` has
// other bounds. `idle_time` is the bound if there is no other.
Agenda settle_agenda(Agenda asked, const std::optional<Agenda>& unfinished, const Summary& so_far,
                     std::chrono::seconds idle_time = default_time);

// Fills in what the user left out of `asked` this time.
Limits settle_limits(const Limits& asked, const Limits& stored);
Resources resources_within(const Limits& limits);

Plan plan_the_rest(const Agenda& agenda, const Summary& so_far, Resources resources,
                   std::uint32_t seed);

}  // namespace midden::fuzz
