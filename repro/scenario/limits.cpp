#include "repro/scenario/limits.h"

#include <fmt/core.h>

#include <tuple>

#include "repro/scenario/loops.h"

namespace midden::repro {
namespace {

ExceededLimit exceeded(std::string_view name, std::string_view figure, std::string_view limit) {
  return {name, fmt::format("past the limit on {}: {}, where the most is {}", name, figure, limit)};
}

std::string print_time(Seconds time) { return fmt::format("{:.4g} s", time.count()); }

std::string print_memory(std::uint64_t bytes) {
  constexpr std::uint64_t mib = 1U << 20U;
  return fmt::format("{} MiB", (bytes + mib - 1) / mib);
}

}  // namespace

std::size_t loop_depth(const Scenario& scenario) {
  std::size_t depth = 0;
  for (const Steps& steps : scenario.threads) {
    LoopNest loops;
    for (const Step& step : steps) {
      loops.pass(step);
      depth = std::max(depth, loops.depth());
    }
  }
  return depth;
}

std::size_t step_count(const Scenario& scenario) {
  std::size_t count = 0;
  for (const Steps& steps : scenario.threads) count += steps.size();
  return count;
}

std::optional<ExceededLimit> exceeded_limit(const Scenario& scenario, Cost budget) {
  for (const auto& [name, count, limit] :
       {std::tuple{"threads", scenario.threads.size(), max_threads},
        std::tuple{"steps", step_count(scenario), max_steps},
        std::tuple{"faults", scenario.faults.size(), max_faults},
        std::tuple{"nested loops", loop_depth(scenario), max_loop_depth}}) {
    if (count > limit) return exceeded(name, std::to_string(count), std::to_string(limit));
  }
  const Cost cost = estimate_cost(scenario);
  const Seconds most_work = budget.work + std::min(cost.late_work, budget.late_work);
  if (cost.work > most_work)
    return exceeded("work", "an estimated " + print_time(cost.work), print_time(most_work));
  if (cost.memory_bytes > budget.memory_bytes) {
    return exceeded("memory", "an estimated " + print_memory(cost.memory_bytes),
                    print_memory(budget.memory_bytes));
  }
  return std::nullopt;
}

}  // namespace midden::repro
