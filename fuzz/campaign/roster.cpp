#include "fuzz/campaign/roster.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace midden::fuzz {
namespace {

// More than any campaign will run, with room to add to it.
constexpr std::uint64_t endless = UINT64_MAX / 2;

// A new worker first runs the whole corpus, so shifts should be long.
constexpr Seconds longest_shift = std::chrono::minutes(15);
constexpr double fewest_rounds = 2;

// A whole number of rounds, in each of which every job visits every lane.
Seconds shift_for(const Plan& plan) {
  if (!plan.time || plan.resources.jobs % plan.lanes.size() == 0) return longest_shift;
  const Seconds per_lane = *plan.time / plan.lanes.size();
  return per_lane / std::max(fewest_rounds, std::ceil(per_lane / longest_shift));
}

std::uint64_t allowance_for(const Plan& plan) {
  const std::size_t jobs = plan.resources.jobs;
  return (std::min(plan.scenarios.value_or(endless), endless) + jobs - 1) / jobs;
}

}  // namespace

Roster::Roster(const Plan& plan, const Summary& so_far)
    : scenarios_per_worker_(allowance_for(plan)),
      shift_(shift_for(plan)),
      guidance_(plan.guidance),
      seeds_(plan.seed + (std::uint64_t{so_far.runs.size()} << 32U)) {
  std::uint64_t left = plan.scenarios.value_or(endless);
  for (const Lane lane : plan.lanes) {
    const std::uint64_t share = left / (plan.lanes.size() - accounts_.size());
    accounts_.push_back({.lane = lane, .unassigned_scenarios = share});
    left -= share;
  }
  carry_over(so_far);
}

// A lead counts for one shift at most, or a lane that is new to the folder would take all the time.
void Roster::carry_over(const Summary& so_far) {
  for (const LaneSummary& earlier : so_far.lanes()) {
    charge(earlier.lane, Seconds(earlier.tally.cpu_seconds()));
  }
  const Seconds least = std::ranges::min(accounts_, {}, &Account::attention).attention;
  for (Account& account : accounts_) {
    account.attention = std::min(account.attention - least, shift_);
  }
}

std::optional<Assignment> Roster::assign() {
  Account& account = *std::ranges::min_element(accounts_, {}, [](const Account& candidate) {
    return std::tuple(candidate.unassigned_scenarios == 0, candidate.workers, candidate.attention);
  });
  const std::uint64_t scenarios = std::min(account.unassigned_scenarios, scenarios_per_worker_);
  if (scenarios == 0) return std::nullopt;
  account.unassigned_scenarios -= scenarios;
  ++account.workers;
  // To libFuzzer, a seed of zero means "any".
  return Assignment{account.lane, seeds_.between(1, INT32_MAX), scenarios, guidance_};
}

void Roster::retire(const Assignment& assignment, std::uint64_t scenarios_run) {
  Account& account = *std::ranges::find(accounts_, assignment.lane, &Account::lane);
  account.unassigned_scenarios += assignment.scenarios - scenarios_run;
  --account.workers;
}

void Roster::charge(Lane lane, Seconds attention) {
  const auto account = std::ranges::find(accounts_, lane, &Account::lane);
  if (account != accounts_.end()) account->attention += attention;
}

}  // namespace midden::fuzz
