#include "fuzz/generator/budget.h"

#include <algorithm>
#include <chrono>

#include "repro/scenario/limits.h"
#include "repro/scenario/loops.h"

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;
using repro::Scenario;
using repro::Step;
using repro::Steps;

// These times are compared with estimate_cost, which errs high, so real runs are shorter.
constexpr repro::Cost budget{.work = 60ms, .memory_bytes = 64U << 20U};
constexpr repro::Cost usual_allowance{.work = 6ms, .memory_bytes = budget.memory_bytes};
constexpr std::uint32_t full_budget_odds = 32;

bool fits(const Scenario& scenario, repro::Cost allowance) {
  if (repro::step_count(scenario) > max_fuzzed_steps ||
      repro::loop_depth(scenario) > repro::max_loop_depth)
    return false;
  const repro::Cost cost = repro::estimate_cost(scenario);
  return cost.work <= allowance.work && cost.memory_bytes <= allowance.memory_bytes;
}

bool allocates_in_bulk(const Step& step) {
  return step.count > 1 && repro::has_trait(step.op, repro::trait::bulk);
}

std::uint64_t bulk_bytes_of(const Step& step) {
  return allocates_in_bulk(step) ? step.count * repro::heap_bytes_of(step.shape, step.length) : 0;
}

// Makes a thread cheaper: halves the count of the bulk step that allocates most, or removes some
// consecutive steps.
void lighten(Steps& steps, Random& random) {
  if (steps.empty()) return;
  Step& heaviest = *std::ranges::max_element(steps, {}, bulk_bytes_of);
  if (allocates_in_bulk(heaviest) && random.one_in(2)) {
    heaviest.count /= 2;
    return;
  }
  const std::uint32_t count = 1 + random.below(steps.size() / 3 + 1);
  const auto first = steps.begin() + random.below(steps.size() - count + 1);
  steps.erase(first, first + count);
}

}  // namespace

bool is_within_budget(const Scenario& scenario) {
  return scenario.threads.size() <= repro::max_threads &&
         scenario.faults.size() <= max_fuzzed_faults && fits(scenario, budget);
}

void trim_to_budget(Scenario& scenario, Random& random, Share share) {
  const bool whole = share == Share::whole || random.one_in(full_budget_odds);
  const repro::Cost allowance = whole ? budget : usual_allowance;
  while (!fits(scenario, allowance)) {
    if (repro::step_count(scenario) == 0) {
      scenario.heap = {};  // even with no steps, these settings cost too much
      return;
    }
    lighten(scenario.threads[random.below(scenario.threads.size())], random);
  }
}

}  // namespace midden::fuzz
