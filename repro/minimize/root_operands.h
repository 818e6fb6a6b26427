// Reads and rewrites the roots that steps name.

#pragma once

#include <span>
#include <vector>

#include "repro/scenario/operands.h"

namespace midden::repro {

// In order, and each as often as it is named.
inline std::vector<Root> roots_named_by(std::span<const Step> steps) {
  std::vector<Root> roots;
  for (const Step& step : steps) {
    for (const Operand& operand : info_of(step.op).operands) {
      if (is_root(operand.field)) roots.push_back(root_numbered(value_of(step, operand.field)));
    }
  }
  return roots;
}

template <class Rename>
void rename_roots(std::span<Step> steps, const Rename& rename) {
  for (Step& step : steps) {
    for (const Operand& operand : info_of(step.op).operands) {
      if (!is_root(operand.field)) continue;
      const Root root = root_numbered(value_of(step, operand.field));
      set_value(step, operand.field, number_of(rename(root)));
    }
  }
}

}  // namespace midden::repro
