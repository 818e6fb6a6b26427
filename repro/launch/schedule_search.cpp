#include "repro/launch/schedule_search.h"

#include <algorithm>
#include <utility>

#include "repro/scenario/reschedule.h"

namespace midden::repro {
namespace {

using Clock = std::chrono::steady_clock;

// Each batch of runs costs a process. Batches start small, and grow until one takes about
// `batch_time`.
constexpr std::uint64_t first_batch = 8;
constexpr std::chrono::seconds batch_time{1};

}  // namespace

SearchResult search_schedules(Launcher& launcher, const Scenario& scenario,
                              const SearchOptions& options) {
  const std::uint64_t first_seed = first_seed_of_series(options.seed);
  SearchResult result;
  for (std::uint64_t batch = first_batch;
       result.clean < options.schedules && !result.failure && Clock::now() < options.deadline;) {
    options.on_progress(result.clean);
    const Clock::time_point began = Clock::now();
    Series series =
        launcher.launch_series(scenario, first_seed + result.clean,
                               std::min(batch, options.schedules - result.clean), options.launch);
    if (Clock::now() - began < batch_time) batch *= 4;
    for (const Outcome& outcome : series.clean) {
      ++result.clean;
      result.exercise += outcome.exercise;
      result.probes += outcome.probes;
    }
    if (!series.failure) continue;
    result.failure = {rescheduled(scenario, first_seed + result.clean), std::move(*series.failure)};
  }
  return result;
}

}  // namespace midden::repro
