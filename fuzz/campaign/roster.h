// Decides which target each new worker fuzzes, and keeps each target's accounts.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/worker.h"
#include "fuzz/generator/random.h"
#include "fuzz/worker/tally.h"

namespace midden::fuzz {

class Roster {
 public:
  explicit Roster(const Plan& plan);

  // For the target that has had the least attention. Null if every scenario is spoken for.
  std::optional<Assignment> assign();
  // Records what a worker did, and takes back the rest of its allowance.
  void retire(const Assignment& assignment, const Tally& tally);

  // Of retired workers only.
  const Tally& tally_of(Target target) const { return lanes_[index_of(target)].retired; }

  // How long a worker keeps its place. Unbounded unless the targets must take turns on a job.
  Clock::duration shift() const { return shift_; }

 private:
  struct Lane {
    Target target = Target::midgc;
    std::uint64_t unassigned_scenarios = 0;
    std::size_t workers = 0;
    Tally retired{};
  };

  std::size_t index_of(Target target) const;

  std::vector<Lane> lanes_;
  std::uint64_t scenarios_per_worker_;
  Clock::duration shift_;
  Random seeds_;
};

}  // namespace midden::fuzz
