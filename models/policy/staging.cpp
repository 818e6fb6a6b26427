#include "models/policy/staging.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/policy/state.h"
#include "repro/scenario/scenario_file.h"

namespace midden::models {
namespace {

constexpr std::uint64_t block_bytes = 4096;
constexpr std::uint64_t object_bytes = 64;
constexpr const char* object_shape = "array 5";
constexpr std::uint64_t max_budget_bytes = 16 * block_bytes;
constexpr std::uint64_t room_bytes = 256 * block_bytes;

z3::expr literal(std::uint64_t value) { return z3_context().int_val(value); }

z3::expr is_stageable(const Configuration& config) {
  const policy::PacingRules<Number>& pacing = config.pacing;
  return equal(pacing.block, block_bytes) && equal(config.initial_nursery, block_bytes) &&
         equal(pacing.max_nursery, block_bytes) && equal(config.largest_request, block_bytes) &&
         equal(config.capacity, room_bytes) && equal(pacing.old_growth_percent, 0) &&
         equal(config.promotion.in_place_percent, 0) &&
         at_most(pacing.min_old_growth, max_budget_bytes) &&
         at_most(config.promotion.untraced_budget, max_budget_bytes) &&
         at_most(config.promotion.dead_budget, max_budget_bytes);
}

z3::expr is_stageable(const Transition& step) {
  const z3::expr block = literal(block_bytes);
  const z3::expr may_allocate = below(Number::unknown("spent"), block_bytes);
  if (step.name == "allocate_young") return may_allocate && step.argument("bytes") == block;
  if (step.name == "add_external") return may_allocate && step.argument("bytes") > 0;
  if (!step.name.ends_with("minor") || step.name.starts_with("unpaced"))
    return z3_context().bool_val(false);

  const z3::expr young = Number::unknown("young").value();
  const z3::expr& survived = step.argument("survived");
  const z3::expr& used = step.argument("used");
  const z3::expr old_blocks = (Number::unknown("old") + Number::unknown("padding")).value() +
                              step.argument("old_growth") + step.argument("early_growth");
  const z3::expr common =
      step.argument("allocated") == young && z3::mod(used, block) == 0 && used >= old_blocks &&
      used < old_blocks + block && step.argument("room") == literal(room_bytes) &&
      z3::mod(survived, literal(object_bytes)) == 0 && step.argument("promoted") == survived &&
      step.argument("small_survivors") == survived && step.argument("revived") == 0 &&
      step.argument("untraced_survivors") ==
          (step.name == "untraced_minor" ? survived : literal(0));
  if (step.name == "copying_minor")
    return common && step.argument("old_growth") == survived && step.argument("early_growth") == 0;
  z3::expr in_place = common && young == block && step.argument("old_growth") == 0 &&
                      step.argument("early_growth") == block;
  if (step.name == "untraced_minor") return in_place;
  return in_place && survived > 0 && step.argument("dead") == block - survived;
}

std::string heap_line(const Trace& trace) {
  const auto takes = [&](std::string_view name) {
    return std::ranges::find(trace.steps, name, &TraceStep::name) != trace.steps.end();
  };
  const bool untraced = takes("untraced_minor");
  // A sample that stops early leads to an untraced promotion, and a complete one to a traced one.
  return fmt::format(
      "heap block={0} initial-nursery={0} min-nursery={0} max-nursery={0} limit={1} tenuring-age=1 "
      "old-growth-percent=0 in-place-percent=0 min-old-growth={2} untraced-budget={3} "
      "dead-budget={4} promotion={5} sample={6}\n",
      block_bytes, room_bytes, value_of(trace.parameters, "min_old_growth"),
      value_of(trace.parameters, "untraced_budget"), value_of(trace.parameters, "dead_budget"),
      untraced || takes("traced_minor") ? "adaptive" : "copying",
      untraced ? object_bytes : room_bytes);
}

std::string fill_block(std::uint64_t live_bytes) {
  std::string steps;
  if (live_bytes != 0)
    steps += fmt::format("list r0 {} {}\n", live_bytes / object_bytes, object_shape);
  if (live_bytes != block_bytes)
    steps +=
        fmt::format("garbage {} {}\n", (block_bytes - live_bytes) / object_bytes, object_shape);
  return steps;
}

repro::Scenario stage(const Trace& trace) {
  std::string text = "midden-scenario 1\nrequire nursery_full\n" + heap_line(trace);
  for (auto step = trace.steps.begin(); step != trace.steps.end(); ++step) {
    if (step->name == "allocate_young") {
      // The nursery is then full, so the next step, if there is one, is its minor.
      const auto minor = std::next(step);
      text += fill_block(minor == trace.steps.end() ? 0 : value_of(minor->arguments, "survived"));
    } else if (step->name == "add_external") {
      text += fmt::format("charge {}\n", value_of(step->arguments, "bytes"));
    } else {
      // Runs the cycle that is due, and allocates nothing.
      text += "charge 0\n";
    }
  }
  // A claim about the next cycle shows only when it comes.
  return repro::scenario_from_text("counterexample", text + "fill-nursery\n").scenario;
}

}  // namespace

Staging stageable(System system) {
  system.premises = system.premises && is_stageable(Configuration{});
  for (Transition& step : system.transitions) step.guard = step.guard && is_stageable(step);
  return {std::move(system), stage};
}

}  // namespace midden::models
