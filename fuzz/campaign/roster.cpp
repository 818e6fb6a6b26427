#include "fuzz/campaign/roster.h"

#include <algorithm>
#include <tuple>

namespace midden::fuzz {
namespace {

// More than any campaign will run, with room to add to it.
constexpr std::uint64_t endless = UINT64_MAX / 2;

// A new worker first runs the whole corpus, so shifts should be long.
constexpr Clock::duration longest_shift = std::chrono::minutes(15);
constexpr int fewest_shifts = 4;

Clock::duration shift_for(const Plan& plan) {
  if (plan.jobs % plan.targets.size() == 0 || !plan.time) return Clock::duration::max();
  return std::min(Clock::duration(*plan.time) / fewest_shifts, longest_shift);
}

}  // namespace

Roster::Roster(const Plan& plan)
    : scenarios_per_worker_((std::min(plan.scenarios.value_or(endless), endless) + plan.jobs - 1) /
                            plan.jobs),
      shift_(shift_for(plan)),
      seeds_(plan.seed) {
  std::uint64_t left = plan.scenarios.value_or(endless);
  for (const Target target : plan.targets) {
    const std::uint64_t share = left / (plan.targets.size() - lanes_.size());
    lanes_.push_back({.target = target, .unassigned_scenarios = share});
    left -= share;
  }
}

std::optional<Assignment> Roster::assign() {
  Lane& lane = *std::ranges::min_element(lanes_, {}, [](const Lane& candidate) {
    return std::tuple(candidate.unassigned_scenarios == 0, candidate.workers,
                      candidate.retired.cpu_ns);
  });
  const std::uint64_t scenarios = std::min(lane.unassigned_scenarios, scenarios_per_worker_);
  if (scenarios == 0) return std::nullopt;
  lane.unassigned_scenarios -= scenarios;
  ++lane.workers;
  // To libFuzzer, a seed of zero means "any".
  return Assignment{lane.target, seeds_.between(1, INT32_MAX), scenarios};
}

void Roster::retire(const Assignment& assignment, const Tally& tally) {
  Lane& lane = lanes_[index_of(assignment.target)];
  lane.unassigned_scenarios += assignment.scenarios - tally.scenarios;
  --lane.workers;
  lane.retired += tally;
}

std::size_t Roster::index_of(Target target) const {
  return static_cast<std::size_t>(std::ranges::find(lanes_, target, &Lane::target) -
                                  lanes_.begin());
}

}  // namespace midden::fuzz
