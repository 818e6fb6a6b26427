// Passes that make one step plainer.

#include "repro/scenario/operands.h"

#include <algorithm>

#include "repro/minimize/passes/passes.h"

namespace midden::repro::passes {
namespace {

struct Replacement {
  Op heavy;
  Op light;
};

// For each op, the best replacement first.
constexpr auto replacements = std::to_array<Replacement>({
    {Op::fill_nursery, Op::minor}, {Op::fill_nursery, Op::major}, {Op::garbage, Op::minor},
    {Op::garbage, Op::major},      {Op::garbage, Op::alloc},      {Op::list, Op::alloc},
    {Op::list, Op::minor},         {Op::tree, Op::alloc},         {Op::tree, Op::minor},
    {Op::bush, Op::alloc},         {Op::bush, Op::minor},         {Op::fill, Op::minor},
    {Op::chain, Op::ephemeron},    {Op::chain, Op::alloc},        {Op::chain, Op::minor},
    {Op::charge, Op::minor},       {Op::charge, Op::major},       {Op::oversize, Op::major},
    {Op::compact, Op::minor},      {Op::compact, Op::major},      {Op::major, Op::minor},
    {Op::alloc, Op::minor},        {Op::cas, Op::store},          {Op::release, Op::drop},
    {Op::stall, Op::yield},        {Op::await, Op::yield},        {Op::destroy_heap, Op::detach},
    {Op::scatter, Op::ring},       {Op::ring, Op::store},         {Op::own, Op::finalizer},
    {Op::exit_thread, Op::detach}, {Op::test_cancel, Op::detach},
});
static_assert(std::ranges::all_of(replacements, [](Replacement replacement) {
  return weight_of(replacement.light) < weight_of(replacement.heavy);
}));

Step with_op(Step step, Op op) {
  if (step.op == Op::tree) step.shape = Shape::pair;
  if (step.op == Op::chain) step.shape = Shape::array;
  if (step.op == Op::chain) step.length = step.count;
  step.op = op;
  return step;
}

bool attempt_step(Search& search, StepIndex index, const Step& step) {
  return search.attempt_edit(
      [&](Scenario& scenario) { step_at(scenario, index) = canonical(step); });
}

bool attempt_value(Search& search, StepIndex index, Field field, std::uint64_t value) {
  Step step = search.step_at(index);
  set_value(step, field, static_cast<std::uint32_t>(value));
  return attempt_step(search, index, step);
}

// Keeps the object's size, which is often all that matters about it.
Step as_array(Step step) {
  const std::uint64_t bytes = heap_bytes_of(step.shape, step.length);
  const std::uint64_t header_bytes = heap_bytes_of(Shape::array, 0);
  step.length = static_cast<std::uint32_t>((std::max(bytes, header_bytes) - header_bytes) / 8);
  step.shape = Shape::array;
  return step;
}

void simplify_shape(Search& search, StepIndex index) {
  for (const Shape shape : {Shape::leaf, Shape::pair, Shape::array}) {
    if (attempt_value(search, index, Field::shape, static_cast<std::uint64_t>(shape))) return;
  }
  attempt_step(search, index, as_array(search.step_at(index)));
}

}  // namespace

void lighten_ops(Search& search) {
  for (const StepIndex index : search.positions()) {
    for (const auto [heavy, light] : replacements) {
      const Step step = search.step_at(index);
      if (step.op == heavy) attempt_step(search, index, with_op(step, light));
    }
  }
}

void simplify_choices(Search& search) {
  for (const StepIndex index : search.positions()) {
    for (const Operand& operand : info_of(search.step_at(index).op).operands) {
      if (operand.field == Field::shape) {
        simplify_shape(search, index);
      } else if (!choices_of(operand.field).empty()) {
        attempt_value(search, index, operand.field, 0);
      }
    }
  }
}

void shrink_numbers(Search& search) {
  // A soak at the very edge of its bound would fail only now and then, and guard nothing.
  if (search.best().is_soak()) return;
  // A store and the load that reads it must change slots together.
  search.attempt_edit([](Scenario& scenario) {
    for (Steps& steps : scenario.threads) {
      for (Step& step : steps) step.slot = step.from_slot = 0;
    }
  });
  for (const StepIndex index : search.positions()) {
    for (const Operand& operand : info_of(search.step_at(index).op).operands) {
      if (!is_number(operand.field)) continue;
      approach(value_of(search.step_at(index), operand.field), 0, [&](std::uint64_t value) {
        return attempt_value(search, index, operand.field, value);
      });
    }
  }
}

}  // namespace midden::repro::passes
