// The limits within which a scenario is run at all. launch/hang_judge.h gives one that is within
// them the time that it needs.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "repro/scenario/cost.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

// Stored scenarios rely on these, and on max_threads: they may rise, and never fall.
inline constexpr std::size_t max_file_bytes = 1U << 20U;
inline constexpr std::size_t max_steps = 10'000;  // over all threads
inline constexpr std::size_t max_faults = 16;
inline constexpr std::uint64_t max_schedules = 10'000'000;
inline constexpr Cost max_cost{
    .work = Seconds{20}, .memory_bytes = std::uint64_t{2} << 30U, .late_work = Seconds{600}};

// The estimate leaves out the children of real forks, or a stored scenario might no longer open. So
// a run's `fork` steps do nothing once it has had this many children, or waited this long for them.
inline constexpr std::uint32_t max_children = 16;
inline constexpr std::chrono::seconds max_wait_for_children{4};
// A child has hung if it uses no processor time for the first, or uses the second.
inline constexpr std::chrono::seconds max_child_idle_time{2};
inline constexpr std::chrono::seconds max_child_cpu_time{30};

struct ExceededLimit {
  std::string_view name;  // "threads", "steps", "faults", "nested loops", "work" or "memory"
  std::string message;    // gives the name, the scenario's figure and the limit's
};

// Requires valid settings (settings.h). A fuzzer passes a budget far below max_cost.
std::optional<ExceededLimit> exceeded_limit(const Scenario& scenario, Cost budget = max_cost);

std::size_t step_count(const Scenario& scenario);
std::size_t loop_depth(const Scenario& scenario);

}  // namespace midden::repro
