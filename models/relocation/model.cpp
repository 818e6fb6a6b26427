#include "models/relocation/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/relocation/system.h"

namespace midden::models {
namespace {

// The search keeps to the given steps and `allocate`. Among all of them it would take minutes.
BrokenVariant without(std::string name, const std::set<Rule>& waived, std::set<Step> steps) {
  std::vector<std::string_view> statements;
  statements.reserve(waived.size());
  for (const Rule rule : waived) statements.push_back(statement_of(rule));
  steps.insert(Step::allocate);
  const auto system = [waived, steps] {
    System small = small_relocation_system(waived);
    std::erase_if(small.transitions, [&](const Transition& transition) {
      return std::ranges::none_of(steps,
                                  [&](Step step) { return name_of(step) == transition.name; });
    });
    return small;
  };
  return {std::move(name), fmt::format("waives: {}", fmt::join(statements, "; ")), system};
}

std::set<Step> a_trace_with(std::set<Step> steps) {
  steps.insert(
      {Step::begin_trace, Step::condemn, Step::start_tracing, Step::close_trace, Step::sweep});
  return steps;
}

std::set<Step> a_compaction_with(std::set<Step> steps) {
  steps.insert(
      {Step::begin_compaction, Step::reserve, Step::evacuate, Step::start_rewriting, Step::commit});
  return steps;
}

Theorem relocation_claim(std::string name, std::string statement,
                         std::vector<BrokenVariant> variants) {
  return {.name = std::move(name),
          .statement = std::move(statement),
          .assumptions = {},
          .lemmas = relocation_lemmas(),
          .broken_variants = std::move(variants)};
}

std::vector<Theorem> relocation_claims() {
  using enum Step;
  return {
      relocation_claim("ids_unique", "Between cycles, no two objects have the same ID.",
                       {without("id_counter_stands_still",
                                {Rule::id_is_not_in_use, Rule::id_is_the_greatest}, {assign_id})}),
      relocation_claim(
          "ids_preserved",
          "Between cycles, an object has the ID that it was first given, whether it has moved or "
          "been revived, and has none if it was given none.",
          {without("ids_dropped_before_revival", {Rule::dropped_after_revival},
                   a_trace_with({assign_id, drop_id, mark}))}),
      relocation_claim("ids_never_reused", "No ID is given to a second object, even after a death.",
                       {without("dead_ids_recycled", {Rule::id_is_the_greatest},
                                a_trace_with({assign_id, drop_id}))}),
      relocation_claim(
          "find_gives_object_or_null",
          "Between cycles, find(id) gives the ID's object while that exists, and otherwise null.",
          {without("id_table_not_followed", {Rule::ids_are_followed},
                   a_compaction_with({assign_id}))}),
      relocation_claim("one_surviving_copy",
                       "Between cycles, each object is at one address, and nothing else is in use.",
                       {without("claim_by_plain_store", {Rule::claim_is_exclusive},
                                a_trace_with({claim, copy, forward}))}),
      relocation_claim(
          "no_slot_in_from_space",
          "Between cycles, each root and slot is null or holds the address of what was stored.",
          {without("slots_not_rewritten", {Rule::slots_are_rewritten},
                   a_compaction_with({store}))}),
      relocation_claim("pinned_objects_stay", "A pinned object neither moves nor dies.",
                       {without("pins_traced_late", {Rule::pins_come_first},
                                a_trace_with({pin, claim, copy, forward})),
                        without("mark_not_tested", {Rule::mark_is_tested_again},
                                a_trace_with({pin, mark, claim, copy, forward})),
                        without("compaction_takes_pins", {Rule::source_is_not_pinned},
                                a_compaction_with({pin}))}),
      relocation_claim("abort_changes_nothing",
                       "An aborted compaction leaves every object, slot and ID as it was, and no "
                       "block reserved.",
                       {without("abort_after_copying", {Rule::abort_precedes_copying},
                                a_compaction_with({abort}))}),
  };
}

}  // namespace

Model relocation_model() {
  return {.name = "relocation",
          .assumptions = {"any number of objects, slots, pins and helpers, in any order of steps",
                          "each step is atomic, and memory is sequentially consistent",
                          "a copy has its original's bytes, and the counter of IDs never wraps",
                          "the collector keeps the rules of models/relocation/protocol.h"},
          .proved = unbounded_relocation_system(),
          .searched = small_relocation_system({}),
          .staging = std::nullopt,
          .max_trace_steps = 12,
          .claims = relocation_claims()};
}

}  // namespace midden::models
