// Properties of collections over random graphs. The shadow heap checks every cycle of every run;
// each property adds the situation that it is about, and what else must hold there.

#include <gtest/gtest.h>

#include <variant>

#include "props/generators.h"
#include "props/property.h"
#include "repro/scenario/text.h"

namespace midden::props {
namespace {

using repro::HeapSettings;
using repro::Op;
using repro::Outcome;
using repro::Root;
using repro::RootKind;
using repro::Scenario;
using repro::Steps;

constexpr Root cursor{RootKind::rooted, 3};
constexpr repro::Step drop_index{.op = Op::drop, .to = Graph::index};

Steps operator+(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Steps repeated(Op op, std::size_t times) { return Steps(times, repro::Step{.op = op}); }

Scenario scenario_of(const HeapSettings& settings, Steps steps) {
  Scenario scenario;
  scenario.heap = settings;
  scenario.threads.push_back(std::move(steps));
  return scenario;
}

HeapSettings compacting_settings() {
  HeapSettings settings = *roomy_settings();
  settings.compaction = 1;
  // So that the padding in fragmented() is small objects, which can move.
  settings.large_object_bytes = std::max<std::uint64_t>(settings.large_object_bytes, 256);
  return settings;
}

// For some of the graph's nodes in turn: the node into `cursor`, and then `steps_for(nth)`.
template <class StepsFor>
Steps for_some_nodes(const Graph& graph, std::size_t most, StepsFor steps_for) {
  Steps steps;
  for (std::size_t nth = 0; nth != std::min(most, graph.size()); ++nth) {
    steps = steps + Steps{fetch(cursor, Graph::index, *below<std::size_t>(graph.size()))} +
            steps_for(nth);
  }
  return steps + Steps{{.op = Op::drop, .to = cursor}};
}

// Reads every kept node, and follows a few slots from each.
Steps random_reads(const Graph& graph) {
  Steps steps;
  const auto slot = *below<std::size_t>(1000);
  for (std::size_t node = 0; node != graph.size(); ++node) {
    steps.push_back(fetch(cursor, Graph::kept, node));
    for (std::size_t hop = 0; hop != 3; ++hop)
      steps.push_back(fetch(cursor, cursor, slot + node + hop));
  }
  return steps;
}

// In half of the cases, makes the graph old and stores new objects into some of its nodes.
Steps random_writes(const Graph& graph) {
  if (!*below<bool>(2)) return {};
  constexpr Root fresh{RootKind::rooted, 4};
  const auto store_fresh = [&](std::size_t nth) {
    return Steps{
        {.op = Op::alloc, .to = fresh, .shape = repro::Shape::leaf},
        {.op = Op::store, .to = cursor, .from = fresh, .slot = static_cast<std::uint32_t>(nth)}};
  };
  return repeated(Op::major, 1) + for_some_nodes(graph, 12, store_fresh);
}

// Builds the graph among short-lived neighbours, makes it all old and dense, then lets most of it
// go.
Steps fragmented(const Graph& graph) {
  const std::uint32_t padding = 300 + *below<std::uint32_t>(600);
  return Steps{{.op = Op::alloc, .to = cursor, .shape = repro::Shape::array, .length = padding},
               {.op = Op::fill, .to = cursor, .shape = repro::Shape::record, .count = padding}} +
         graph.build() +
         Steps{{.op = Op::compact},
               {.op = Op::thin, .to = cursor, .count = 2 + *below<std::uint32_t>(20)},
               drop_index};
}

TEST(Property, AnySequenceOfCollectionsPreservesTheGraph) {
  check([](Trial& trial) {
    const HeapSettings settings = *roomy_settings();
    const Graph graph(*any_graph(), settings);
    const Steps steps =
        graph.build() + random_writes(graph) + Steps{drop_index} + random_reads(graph);
    const Outcome outcome =
        trial.run(scenario_of(settings, interrupted(steps, *any_collections())));
    for (const Probe probe : {Probe::object_aged, Probe::object_tenured, Probe::slot_remembered,
                              Probe::owner_remembered, Probe::array_split,
                              Probe::mark_stack_overflow, Probe::large_promoted}) {
      trial.subject(probe, outcome);
    }
  });
}

// The count of what is reachable comes from the graph's description, not from the shadow heap.
TEST(Property, AFullMajorLeavesExactlyTheReachableObjects) {
  check([](Trial& trial) {
    const HeapSettings settings = *roomy_settings();
    const Graph graph(*any_graph(), settings);
    const Steps steps = interrupted(graph.build() + Steps{drop_index}, *any_collections());
    const Outcome before = trial.run(scenario_of(settings, steps));
    const Outcome after = trial.run(scenario_of(settings, steps + repeated(Op::major, 1)));
    const std::uint64_t left = after.exercise.objects_checked - before.exercise.objects_checked;
    RC_ASSERT(left == graph.reachable_objects());
    trial.subject("some nodes died and some lived", left > 1 && left <= graph.size());
  });
}

TEST(Property, StrongReadsDoNotDependOnWhenOrHowCollectionsHappen) {
  check([](Trial& trial) {
    const HeapSettings settings = *roomy_settings();
    HeapSettings other = *roomy_settings();
    other.encoding = settings.encoding;
    const Graph graph(*any_graph(), settings);
    const Steps steps = graph.build() + Steps{drop_index} + random_reads(graph);
    const Outcome one = trial.run(scenario_of(settings, interrupted(steps, *any_collections())));
    const Outcome two = trial.run(scenario_of(other, interrupted(steps, *any_collections())));
    RC_ASSERT(one.reads_digest == two.reads_digest);
    trial.subject(
        "the runs read, and moved different objects",
        one.reads_digest != 0 && one.exercise.objects_moved != two.exercise.objects_moved);
  });
}

// The graph is built, and read, while a list that lives fills one nursery after another.
TEST(Property, PromotionInPlaceChangesNoReadAndLeavesNoGarbageAfterAMajor) {
  check([](Trial& trial) {
    HeapSettings settings = *roomy_settings();
    settings.promotion = repro::Promoting::adaptive;
    // Half of the cases favour untraced promotion, with a budget that one nursery spends.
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
    const Steps cohort{
        {.op = Op::list, .to = survivors, .shape = repro::Shape::wide, .count = count}};
    const Steps steps =
        cohort + graph.build() + Steps{drop_index} + cohort + random_reads(graph) + cohort;
    const auto left_by_a_major = [&](const Outcome& before) {
      const Outcome after = trial.run(scenario_of(settings, steps + repeated(Op::major, 1)));
      return after.exercise.objects_checked - before.exercise.objects_checked;
    };

    const Outcome in_place = trial.run(scenario_of(settings, steps));
    const std::uint64_t left = left_by_a_major(in_place);
    settings.promotion = repro::Promoting::copying;
    const Outcome copied = trial.run(scenario_of(settings, steps));
    RC_ASSERT(in_place.reads_digest == copied.reads_digest);
    RC_ASSERT(left == left_by_a_major(copied));
    for (const Probe probe : {Probe::promoted_traced, Probe::promoted_untraced,
                              Probe::first_cycle_promoted_in_place, Probe::untraced_budget_spent}) {
      trial.subject(probe, in_place);
    }
  });
}

TEST(Property, IdsAndPinsHold) {
  check([](Trial& trial) {
    const HeapSettings settings = *roomy_settings();
    const Graph graph(*any_graph(), settings);
    constexpr std::uint32_t ids = 12;
    const auto pin = [](std::size_t nth) {
      return Root{RootKind::pin, static_cast<std::uint8_t>(nth)};
    };
    Steps steps =
        graph.build() +
        for_some_nodes(graph, ids,
                       [](std::size_t) { return Steps{{.op = Op::id, .from = cursor}}; }) +
        for_some_nodes(graph, 4, [&](std::size_t nth) {
          return Steps{{.op = Op::move, .to = pin(nth), .from = cursor}};
        });
    Steps afterwards{
        drop_index, {.op = Op::minor}, {.op = Op::drop, .to = pin(0)}, {.op = Op::compact}};
    for (std::uint32_t nth = 0; nth != ids; ++nth)
      afterwards.push_back({.op = Op::find, .to = cursor, .count = nth});
    const Outcome outcome =
        trial.run(scenario_of(settings, steps + interrupted(afterwards, *any_collections())));
    for (const Probe probe : {Probe::id_moved, Probe::id_dropped, Probe::young_pin_kept,
                              Probe::compaction_spared_pin}) {
      trial.subject(probe, outcome);
    }
  });
}

TEST(Property, WeakReferencesEphemeronsAndFinalizersKeepTheirOrder) {
  check([](Trial& trial) {
    HeapSettings settings = *roomy_settings();
    // In half of the cases, a minor finds the weak references' targets still young and alive.
    const bool moves_targets = *below<bool>(2);
    if (moves_targets) {
      settings.initial_nursery_bytes = settings.max_nursery_bytes = 64 * settings.block_bytes;
    }
    const Graph graph(*any_graph(), settings);
    constexpr std::uint32_t cells = 16;
    constexpr Root weak_table{RootKind::rooted, 4};
    constexpr Root cell{RootKind::rooted, 5};
    const auto weaken = [&](std::size_t nth) {
      const Root holder = nth % 4 == 0 ? cursor : weak_table;
      return Steps{
          {.op = nth % 2 == 0 ? Op::weak : Op::ephemeron,
           .to = cell,
           .from = nth % 2 == 0 ? cursor : cell,
           .with = nth % 2 == 0 ? Root{} : cursor},
          {.op = Op::store, .to = holder, .from = cell, .slot = static_cast<std::uint32_t>(nth)}};
    };
    const auto finalize = [](std::size_t) {
      return Steps{{.op = Op::finalizer,
                    .from = cursor,
                    .action = *below<repro::Action>(repro::action_names.size())}};
    };
    const Steps opening =
        graph.build() +
        Steps{{.op = Op::alloc, .to = weak_table, .shape = repro::Shape::array, .length = cells}} +
        for_some_nodes(graph, cells, weaken) + for_some_nodes(graph, 5, finalize);
    const Steps ending{
        {.op = Op::drop, .to = cell}, drop_index,       {.op = Op::minor}, {.op = Op::major},
        {.op = Op::finalize},         {.op = Op::major}};
    const std::vector<Interruption> collections = *any_collections();
    const Outcome outcome = trial.run(scenario_of(
        settings, moves_targets
                      ? opening + repeated(Op::minor, 1) + interrupted(ending, collections)
                      : interrupted(opening + ending, collections)));
    for (const Probe probe : {Probe::weak_cleared, Probe::weak_followed, Probe::ephemeron_cleared,
                              Probe::ephemeron_woken, Probe::finalizer_ran}) {
      trial.subject(probe, outcome);
    }
  });
}

// At the heap limit bytes take their rarest paths: copies fail, and blocks turn old half dead.
TEST(Property, BytesAreConserved) {
  check([](Trial& trial) {
    HeapSettings settings = *roomy_settings();
    const auto spare_blocks = *rc::gen::oneOf(below<std::uint64_t>(24), below<std::uint64_t>(6));
    settings.heap_limit_bytes = (4 + spare_blocks) * settings.block_bytes;
    const Graph graph(*rc::gen::scale(2, any_graph()), settings);
    const Steps steps = graph.build() + Steps{drop_index} + repeated(Op::major, 1);
    const Outcome outcome =
        trial.run(scenario_of(settings, interrupted(steps, *any_collections())));
    for (const Probe probe : {Probe::copy_found_no_room, Probe::block_retained, Probe::large_freed,
                              Probe::out_of_memory}) {
      trial.subject(probe, outcome);
    }
  });
}

TEST(Property, RepeatedCompactionReachesAFixedPoint) {
  check([](Trial& trial) {
    const HeapSettings settings = compacting_settings();
    const Steps steps = fragmented(Graph(*any_graph(), settings)) + repeated(Op::compact, 4);
    const Outcome settled = trial.run(scenario_of(settings, steps));
    const Outcome again = trial.run(scenario_of(settings, steps + repeated(Op::compact, 2)));
    RC_ASSERT(again.exercise.objects_moved == settled.exercise.objects_moved);
    trial.subject(Probe::compaction, settled);
  });
}

TEST(Property, AFailedRelocationChangesNothing) {
  check([](Trial& trial) {
    const HeapSettings settings = compacting_settings();
    const Graph graph(*any_graph(), settings);
    const Steps prefix = fragmented(graph);
    const Outcome before = trial.run(scenario_of(settings, prefix));
    Scenario scenario =
        scenario_of(settings, prefix + repeated(Op::compact, 1) + random_reads(graph));
    const Outcome unhindered = trial.run(scenario);

    // Any one of the compaction's requests for a destination.
    const std::uint64_t requests =
        unhindered.exercise.page_requests - before.exercise.page_requests;
    trial.subject("a compaction was refused a destination", requests != 0);
    if (requests == 0) return;
    const auto nth = static_cast<std::uint32_t>(before.exercise.page_requests + 1 +
                                                *below<std::uint64_t>(requests));
    scenario.faults.push_back({repro::Resource::pages, nth, repro::Recurrence::once});
    const Outcome hindered = trial.run(scenario);
    RC_ASSERT(hindered.probes[Probe::compaction_aborted] == 1U);
    RC_ASSERT(hindered.exercise.objects_moved == before.exercise.objects_moved);
    RC_ASSERT(hindered.reads_digest == unhindered.reads_digest);
  });
}

TEST(Property, ScenarioTextRoundTrips) {
  check([](Trial& trial) {
    const Scenario scenario = *any_scenario();
    trial.blame(scenario);
    const repro::ParseResult parsed = repro::parse_scenario(print_scenario(scenario));
    if (const auto* const error = std::get_if<repro::ParseError>(&parsed)) RC_FAIL(error->cause);
    RC_ASSERT(static_cast<bool>(std::get<repro::ParsedScenario>(parsed).scenario == scenario));
    trial.subject("several threads with steps, and faults", scenario.threads.size() > 1 &&
                                                                !scenario.threads[1].empty() &&
                                                                !scenario.faults.empty());
  });
}

}  // namespace
}  // namespace midden::props
