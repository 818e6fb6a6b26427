// Decides which lane each new worker runs, so that all lanes get equal time.

#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/generator/random.h"

namespace midden::fuzz {

struct Assignment {
  Lane lane = Lane::midgc;
  std::uint32_t seed = 1;
  std::uint64_t scenarios = 0;  // the worker's quota: the most that it may run
  Guidance guidance = Guidance::coverage;

  // The name of the worker's folders, in unexamined/ and in work/.
  std::string name() const { return std::string(name_of(lane)) + '.' + std::to_string(seed); }
};

class LaneScheduler {
 public:
  // Lanes that have had less time in `so_far` go first. Seeds differ from those of earlier runs.
  LaneScheduler(const Plan& plan, const Summary& so_far);

  // Picks the lane with the fewest workers, and among those the one that has had the least time.
  // Returns null if all of the plan's scenarios have been handed out.
  std::optional<Assignment> assign();
  // Notes that a worker has ended, and takes back the unused part of its quota.
  void retire(const Assignment& assignment, std::uint64_t scenarios_run);
  // Adds to the time that a lane has had.
  void charge(Lane lane, Seconds time);

  // How long a worker runs before it is replaced. Replacing it also frees its memory.
  Seconds time_slice() const { return time_slice_; }

 private:
  struct LaneState {
    Lane lane = Lane::midgc;
    std::uint64_t unassigned_scenarios = 0;
    std::size_t workers = 0;
    Seconds time_used{};
  };

  std::vector<LaneState> lanes_;
  std::uint64_t quota_;
  Seconds time_slice_;
  Guidance guidance_;
  Random seeds_;
};

}  // namespace midden::fuzz
