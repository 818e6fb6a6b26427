// Decides which lane each new worker joins, so that all lanes get the same time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fuzz/campaign/plan.h"
#include "fuzz/generator/random.h"

namespace midden::fuzz {

struct Assignment {
  Lane lane = Lane::midgc;
  std::uint32_t seed = 1;
  std::uint64_t scenarios = 0;  // the most that the worker may run
  Guidance guidance = Guidance::coverage;
};

class Roster {
 public:
  // Lanes that `so_far` shows to be behind go first, and seeds differ from those of its runs.
  Roster(const Plan& plan, const Summary& so_far);

  // For the lane that has had the least attention. Null if every scenario is spoken for.
  std::optional<Assignment> assign();
  // Takes back the rest of a worker's allowance.
  void retire(const Assignment& assignment, std::uint64_t scenarios_run);
  // For time in which the lane kept a job from the others.
  void charge(Lane lane, Seconds attention);

  // How long a worker keeps its place. Its end also frees whatever the worker has hoarded.
  Seconds shift() const { return shift_; }

 private:
  struct Account {
    Lane lane = Lane::midgc;
    std::uint64_t unassigned_scenarios = 0;
    std::size_t workers = 0;
    Seconds attention{};
  };

  void carry_over(const Summary& so_far);

  std::vector<Account> accounts_;
  std::uint64_t scenarios_per_worker_;
  Seconds shift_;
  Guidance guidance_;
  Random seeds_;
};

}  // namespace midden::fuzz
