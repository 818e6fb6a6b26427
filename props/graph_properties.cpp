// Properties of collections over random graphs. The oracle checks every cycle of every run, so each
// property only sets up the situation that it tests, and asserts whatever else must hold there.

#include "props/generators.h"
#include "props/property.h"
#include "repro/scenario/text.h"

namespace midden::props {
namespace {

using repro::Outcome;

// The root that holds the node in use. Roots 0 to 2 belong to the Graph.
constexpr Root cursor{RootKind::rooted, 3};

HeapSettings compacting_settings() {
  HeapSettings settings = *roomy_settings();
  settings.compaction = 1;
  // The padding in fragmented() must be small objects, because large objects never move.
  settings.large_object_bytes = std::max<std::uint64_t>(settings.large_object_bytes, 256);
  return settings;
}

// Picks up to `most` nodes at random. Loads the nth of them into `cursor`, and then takes the steps
// `steps_for(nth)`.
Steps for_some_nodes(const Graph& graph, std::size_t most, const auto& steps_for) {
  Steps steps;
  for (std::size_t nth = 0; nth != std::min(most, graph.size); ++nth) {
    steps += load(cursor, Graph::index, *below<std::size_t>(graph.size));
    steps += steps_for(nth);
  }
  return steps + drop(cursor);
}

// Reads every kept node, and follows three slots on from each.
Steps random_reads(const Graph& graph) {
  Steps steps;
  const auto slot = *below<std::size_t>(1000);
  for (std::size_t node = 0; node != graph.size; ++node) {
    steps += load(cursor, Graph::kept, node);
    for (std::size_t hop = 0; hop != 3; ++hop) steps += load(cursor, cursor, slot + node + hop);
  }
  return steps;
}

// In half of the cases, makes the graph old and then stores young objects into some of its nodes.
Steps random_writes(const Graph& graph) {
  if (!*below<bool>(2)) return {};
  constexpr Root young{RootKind::rooted, 4};
  return perform(Op::major) + for_some_nodes(graph, 12, [&](std::size_t nth) {
           return alloc(young, Shape::leaf) + store(cursor, nth, young);
         });
}

// Leaves the old generation fragmented. Builds the graph after some padding objects, compacts them
// all together, and then drops most of the padding and the nodes that are not kept.
Steps fragmented(const Graph& graph) {
  const std::uint32_t padding = 300 + *below<std::uint32_t>(600);
  const Steps fill{{.op = Op::fill, .to = cursor, .shape = Shape::record, .count = padding}};
  const Steps thin{{.op = Op::thin, .to = cursor, .count = 2 + *below<std::uint32_t>(20)}};
  return alloc(cursor, Shape::array, padding) + fill + graph.steps + perform(Op::compact) + thin +
         drop(Graph::index);
}

// Returns how many objects survive a major that follows the steps. `before` is the outcome of the
// steps alone. The oracle checks each survivor once, so the count is the rise in objects_checked.
std::uint64_t left_by_a_major(Trial& trial, const HeapSettings& settings, const Steps& steps,
                              const Outcome& before) {
  const Outcome after = trial.run(settings, steps + perform(Op::major));
  return after.exercise.objects_checked - before.exercise.objects_checked;
}

MIDDEN_PROPERTY(AnySequenceOfCollectionsPreservesTheGraph) {
  const HeapSettings settings = *roomy_settings();
  const Graph graph(*any_graph(), settings);
  const Steps steps = graph.steps + random_writes(graph) + drop(Graph::index) + random_reads(graph);
  const Outcome outcome = trial.run(settings, interrupted(steps, *any_collections()));
  trial.add_subjects(
      outcome.probes,
      {Probe::object_aged, Probe::object_tenured, Probe::slot_remembered, Probe::owner_remembered,
       Probe::array_split, Probe::mark_stack_overflow, Probe::large_promoted});
}

// The expected count comes from the GraphSpec, so this property also checks the oracle.
MIDDEN_PROPERTY(AFullMajorLeavesExactlyTheReachableObjects) {
  const HeapSettings settings = *roomy_settings();
  const Graph graph(*any_graph(), settings);
  const Steps steps = interrupted(graph.steps + drop(Graph::index), *any_collections());
  const std::uint64_t left = left_by_a_major(trial, settings, steps, trial.run(settings, steps));
  RC_ASSERT(left == graph.reachable_objects);
  trial.subjects["some nodes died and some lived"] = left > 1 && left <= graph.size;
}

MIDDEN_PROPERTY(StrongReadsDoNotDependOnWhenOrHowCollectionsHappen) {
  const HeapSettings settings = *roomy_settings();
  HeapSettings other = *roomy_settings();
  other.encoding = settings.encoding;
  const Graph graph(*any_graph(), settings);
  const Steps steps = graph.steps + drop(Graph::index) + random_reads(graph);
  const Outcome one = trial.run(settings, interrupted(steps, *any_collections()));
  const Outcome two = trial.run(other, interrupted(steps, *any_collections()));
  RC_ASSERT(one.reads_digest == two.reads_digest);
  trial.subjects["the runs read, and moved different objects"] =
      one.reads_digest != 0 && one.exercise.objects_moved != two.exercise.objects_moved;
}

// Long lists are allocated before, between and after the graph's steps. They fill whole nurseries
// with live objects, which is what makes the collector promote in place.
MIDDEN_PROPERTY(PromotionInPlaceChangesNoReadAndLeavesNoGarbageAfterAMajor) {
  HeapSettings settings = *roomy_settings();
  settings.promotion = repro::Promoting::adaptive;
  // Half of the cases favour untraced promotion, and give it a budget that one nursery uses up.
  if (*below<bool>(2)) {
    settings.min_nursery_bytes = 4 * settings.block_bytes;
    settings.sample_bytes = settings.block_bytes;
    settings.untraced_budget_bytes = 5 * settings.block_bytes;
  }
  settings.initial_nursery_bytes = settings.max_nursery_bytes = settings.min_nursery_bytes;
  settings.large_object_bytes = settings.block_bytes / 2;
  const Graph graph(*any_graph(), settings);
  const auto count = static_cast<std::uint32_t>(settings.min_nursery_bytes / 256);
  constexpr Root survivors{RootKind::rooted, 4};
  const Steps list{{.op = Op::list, .to = survivors, .shape = Shape::wide, .count = count}};
  const Steps steps = list + graph.steps + drop(Graph::index) + list + random_reads(graph) + list;

  const Outcome in_place = trial.run(settings, steps);
  const std::uint64_t left = left_by_a_major(trial, settings, steps, in_place);
  settings.promotion = repro::Promoting::copying;
  const Outcome copied = trial.run(settings, steps);
  RC_ASSERT(in_place.reads_digest == copied.reads_digest);
  RC_ASSERT(left == left_by_a_major(trial, settings, steps, copied));
  trial.add_subjects(in_place.probes,
                     {Probe::promoted_traced, Probe::promoted_untraced,
                      Probe::first_cycle_promoted_in_place, Probe::untraced_budget_spent});
}

MIDDEN_PROPERTY(IdsAndPinsHold) {
  const HeapSettings settings = *roomy_settings();
  const Graph graph(*any_graph(), settings);
  constexpr std::uint32_t ids = 12;
  const auto give_id = [](std::size_t) { return Steps{{.op = Op::id, .from = cursor}}; };
  const auto pin = [](std::size_t nth) {
    const Root handle{RootKind::pin, static_cast<std::uint8_t>(nth)};
    return Steps{{.op = Op::move, .to = handle, .from = cursor}};
  };
  const Steps opening =
      graph.steps + for_some_nodes(graph, ids, give_id) + for_some_nodes(graph, 4, pin);
  Steps ending =
      drop(Graph::index) + perform(Op::minor) + drop({RootKind::pin, 0}) + perform(Op::compact);
  for (std::uint32_t nth = 0; nth != ids; ++nth)
    ending.push_back({.op = Op::find, .to = cursor, .count = nth});
  const Outcome outcome = trial.run(settings, opening + interrupted(ending, *any_collections()));
  trial.add_subjects(outcome.probes, {Probe::id_moved, Probe::id_dropped, Probe::young_pin_kept,
                                      Probe::compaction_spared_pin});
}

MIDDEN_PROPERTY(WeakReferencesEphemeronsAndFinalizersKeepTheirOrder) {
  HeapSettings settings = *roomy_settings();
  // In half of the cases, the first minor comes while the weak references' targets are still young
  // and reachable, so it must move them.
  const bool moves_targets = *below<bool>(2);
  if (moves_targets)
    settings.initial_nursery_bytes = settings.max_nursery_bytes = 64 * settings.block_bytes;
  const Graph graph(*any_graph(), settings);
  constexpr std::uint32_t cells = 16;
  constexpr Root weak_table{RootKind::rooted, 4};
  constexpr Root cell{RootKind::rooted, 5};
  const auto weaken = [&](std::size_t nth) {
    const Steps weak{{.op = Op::weak, .to = cell, .from = cursor}};
    const Steps ephemeron{{.op = Op::ephemeron, .to = cell, .from = cell, .with = cursor}};
    return (nth % 2 == 0 ? weak : ephemeron) + store(nth % 4 == 0 ? cursor : weak_table, nth, cell);
  };
  const auto add_finalizer = [](std::size_t) {
    const auto action = *below<repro::Action>(repro::action_names.size());
    return Steps{{.op = Op::finalizer, .from = cursor, .action = action}};
  };
  const Steps opening = graph.steps + alloc(weak_table, Shape::array, cells) +
                        for_some_nodes(graph, cells, weaken) +
                        for_some_nodes(graph, 5, add_finalizer);
  const Steps ending = drop(cell) + drop(Graph::index) + perform(Op::minor) + perform(Op::major) +
                       perform(Op::finalize) + perform(Op::major);
  const std::vector<Interruption> collections = *any_collections();
  const Steps steps = moves_targets
                          ? opening + perform(Op::minor) + interrupted(ending, collections)
                          : interrupted(opening + ending, collections);
  trial.add_subjects(trial.run(settings, steps).probes,
                     {Probe::weak_cleared, Probe::weak_followed, Probe::ephemeron_cleared,
                      Probe::ephemeron_woken, Probe::finalizer_ran});
}

// The oracle checks the byte counts of every cycle. This property runs at the heap limit to reach
// the rarest accounting paths, where copies fail and blocks are promoted with garbage in them.
MIDDEN_PROPERTY(BytesAreConserved) {
  HeapSettings settings = *roomy_settings();
  const auto spare_blocks = *rc::gen::oneOf(below<std::uint64_t>(24), below<std::uint64_t>(6));
  settings.heap_limit_bytes = (4 + spare_blocks) * settings.block_bytes;
  const Graph graph(*rc::gen::scale(2, any_graph()), settings);
  const Steps steps = graph.steps + drop(Graph::index) + perform(Op::major);
  const Outcome outcome = trial.run(settings, interrupted(steps, *any_collections()));
  trial.add_subjects(outcome.probes, {Probe::copy_found_no_room, Probe::block_retained,
                                      Probe::large_freed, Probe::out_of_memory});
}

MIDDEN_PROPERTY(RepeatedCompactionReachesAFixedPoint) {
  const HeapSettings settings = compacting_settings();
  const Steps steps = fragmented(Graph(*any_graph(), settings)) + perform(Op::compact, 4);
  const Outcome settled = trial.run(settings, steps);
  const Outcome again = trial.run(settings, steps + perform(Op::compact, 2));
  RC_ASSERT(again.exercise.objects_moved == settled.exercise.objects_moved);
  trial.add_subjects(settled.probes, {Probe::compaction});
}

MIDDEN_PROPERTY(AFailedRelocationChangesNothing) {
  const HeapSettings settings = compacting_settings();
  const Graph graph(*any_graph(), settings);
  const Steps prefix = fragmented(graph);
  const repro::Exercise before = trial.run(settings, prefix).exercise;
  const Steps steps = prefix + perform(Op::compact) + random_reads(graph);
  const Outcome unhindered = trial.run(settings, steps);

  // Run the steps again, and refuse one of the compaction's requests for a destination block.
  const std::uint64_t requests = unhindered.exercise.page_requests - before.page_requests;
  trial.subjects["a compaction was refused a destination"] = requests != 0;
  if (requests == 0) return;
  const std::uint64_t nth = before.page_requests + 1 + *below<std::uint64_t>(requests);
  const repro::Fault refusal{repro::Resource::pages, static_cast<std::uint32_t>(nth)};
  const Outcome hindered = trial.run({.heap = settings, .faults = {refusal}, .threads = {steps}});
  RC_ASSERT(hindered.probes[Probe::compaction_aborted] == 1U);
  RC_ASSERT(hindered.exercise.objects_moved == before.objects_moved);
  RC_ASSERT(hindered.reads_digest == unhindered.reads_digest);
}

MIDDEN_PROPERTY(ScenarioTextRoundTrips) {
  const repro::Scenario scenario = *any_scenario();
  trial.reproducer = scenario;
  const repro::ParseResult parsed = repro::parse_scenario(print_scenario(scenario));
  if (const auto* const error = std::get_if<repro::ParseError>(&parsed)) RC_FAIL(error->cause);
  RC_ASSERT(static_cast<bool>(std::get<repro::ParsedScenario>(parsed).scenario == scenario));
  trial.subjects["several threads with steps, and faults"] =
      scenario.threads.size() > 1 && !scenario.threads[1].empty() && !scenario.faults.empty();
}

}  // namespace
}  // namespace midden::props
