#include "repro/scenario/preemptions.h"

#include <algorithm>
#include <bit>
#include <map>

namespace midden::repro {
namespace {

// Returns the preemption's bit in Step::preemptions, or zero if it belongs in listed_preemptions.
std::uint64_t bit_for(const Preemption& preemption) {
  const bool fits =
      !preemption.helper && preemption.turn == 0 && preemption.point < preemption_bits;
  return fits ? std::uint64_t{1} << preemption.point : 0;
}

}  // namespace

std::vector<Preemption> preemptions_of(const Step& step) {
  std::vector<Preemption> preemptions = step.listed_preemptions;
  for (std::uint64_t rest = step.preemptions; rest != 0; rest &= rest - 1) {
    preemptions.push_back({.point = static_cast<std::uint32_t>(std::countr_zero(rest))});
  }
  std::ranges::sort(preemptions);
  return preemptions;
}

void set_preemptions(Step& step, std::span<const Preemption> preemptions) {
  std::vector<Preemption>& listed = step.listed_preemptions;
  listed.clear();
  step.preemptions = 0;
  for (const Preemption& preemption : preemptions) {
    step.preemptions |= bit_for(preemption);
    if (bit_for(preemption) == 0) listed.push_back(preemption);
  }
  std::ranges::sort(listed);
  listed.erase(std::ranges::unique(listed).begin(), listed.end());
}

bool is_preempted_at(const Step& step, Preemption place) {
  const Preemption every_turn{.helper = place.helper, .point = place.point};
  return (step.preemptions & bit_for(every_turn)) != 0 ||
         std::ranges::binary_search(step.listed_preemptions, every_turn) ||
         std::ranges::binary_search(step.listed_preemptions, place);
}

std::size_t preemption_count(const Scenario& scenario) { return preemptions_of(scenario).size(); }

std::vector<PlacedPreemption> preemptions_of(const Scenario& scenario) {
  std::vector<PlacedPreemption> placed;
  for (std::uint32_t thread = 0; thread != scenario.threads.size(); ++thread) {
    for (std::uint32_t step = 0; step != scenario.threads[thread].size(); ++step) {
      for (const Preemption& preemption : preemptions_of(scenario.threads[thread][step])) {
        placed.push_back({{thread, step}, preemption});
      }
    }
  }
  return placed;
}

void set_preemptions(Scenario& scenario, std::span<const PlacedPreemption> preemptions) {
  std::map<const Step*, std::vector<Preemption>> by_step;
  for (const auto& [index, preemption] : preemptions) {
    by_step[&scenario.threads.at(index.thread).at(index.step)].push_back(preemption);
  }
  for (Steps& steps : scenario.threads) {
    for (Step& step : steps) set_preemptions(step, by_step[&step]);
  }
}

}  // namespace midden::repro
