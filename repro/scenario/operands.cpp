#include "repro/scenario/operands.h"

#include <algorithm>

namespace midden::repro {

std::uint32_t value_of(const Step& step, Field field) {
  switch (field) {
    case Field::to: return number_of(step.to);
    case Field::from: return number_of(step.from);
    case Field::with: return number_of(step.with);
    case Field::shape: return static_cast<std::uint32_t>(step.shape);
    case Field::action: return static_cast<std::uint32_t>(step.action);
    case Field::order: return static_cast<std::uint32_t>(step.order);
    case Field::length: return step.length;
    case Field::slot: return step.slot;
    case Field::from_slot: return step.from_slot;
    case Field::count: break;
  }
  return step.count;
}

void set_value(Step& step, Field field, std::uint32_t value) {
  switch (field) {
    case Field::to: step.to = root_numbered(value); break;
    case Field::from: step.from = root_numbered(value); break;
    case Field::with: step.with = root_numbered(value); break;
    case Field::shape: step.shape = static_cast<Shape>(value); break;
    case Field::action: step.action = static_cast<Action>(value); break;
    case Field::order: step.order = static_cast<Order>(value); break;
    case Field::length: step.length = value; break;
    case Field::slot: step.slot = value; break;
    case Field::from_slot: step.from_slot = value; break;
    case Field::count: step.count = value; break;
  }
}

std::uint32_t max_of(const Operand& operand) {
  if (is_root(operand.field)) return root_count - 1;
  if (is_number(operand.field)) return operand.max;
  return static_cast<std::uint32_t>(choices_of(operand.field).size() - 1);
}

std::span<const std::string_view> choices_of(Field field) {
  switch (field) {
    case Field::shape: return shape_names;
    case Field::action: return action_names;
    case Field::order: return order_names;
    default: return {};
  }
}

Step canonical(const Step& step) {
  Step result{.op = step.op,
              .preemptions = step.preemptions,
              .listed_preemptions = step.listed_preemptions};
  for (const Operand& operand : info_of(step.op).operands) {
    if (!is_present(result, operand.field)) continue;
    set_value(result, operand.field, std::min(value_of(step, operand.field), max_of(operand)));
  }
  return result;
}

}  // namespace midden::repro
