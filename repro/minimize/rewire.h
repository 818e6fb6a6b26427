// Reads and rewrites the roots that steps name.

#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "repro/scenario/operands.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

// Returns the roots in order, each as often as it is named.
inline std::vector<Root> roots_named_by(std::span<const Step> steps) {
  std::vector<Root> roots;
  for (const Step& step : steps) {
    for (const Operand& operand : info_of(step.op).operands) {
      if (is_root(operand.field)) roots.push_back(root_numbered(value_of(step, operand.field)));
    }
  }
  return roots;
}

void rename_roots(std::span<Step> steps, const auto& rename) {
  for (Step& step : steps) {
    for (const Operand& operand : info_of(step.op).operands) {
      if (!is_root(operand.field)) continue;
      const Root root = root_numbered(value_of(step, operand.field));
      set_value(step, operand.field, number_of(rename(root)));
    }
  }
}

// Returns the same steps, applied to other objects. Each root of a step is drawn at random from
// those that its thread names. An `alloc` keeps its root, so that it overwrites no other object.
inline Scenario rewired(Scenario scenario, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (Steps& steps : scenario.threads) {
    const std::vector<Root> named = roots_named_by(steps);
    for (Step& step : steps) {
      if (step.op == Op::alloc) continue;
      rename_roots({&step, 1}, [&](Root /*old*/) { return named[random() % named.size()]; });
    }
  }
  return scenario;
}

}  // namespace midden::repro
