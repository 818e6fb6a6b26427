#include "repro/runner/world.h"

#include <fmt/format.h>

#include <algorithm>

#include "repro/runner/heap_config.h"
#include "repro/runner/stage.h"
#include "repro/shadow/violation.h"

namespace midden::repro {
namespace {

static_assert(static_cast<int>(CycleKind::compacting) == static_cast<int>(Collection::compacting));
static_assert(static_cast<int>(Treatment::untraced) == static_cast<int>(Promotion::untraced));

CycleCause cause_of(Cause cause) {
  if (cause == Cause::requested) return CycleCause::requested;
  if (cause == Cause::zeal) return CycleCause::zeal;
  return cause == Cause::heap_limit ? CycleCause::heap_limit : CycleCause::pacing;
}

CycleClaims claims_of(const CycleStats& cycle, const testing::OldGrowth& growth) {
  return {.input_bytes = cycle.input_bytes,
          .survived_bytes = cycle.survived_bytes,
          .reclaimed_bytes = cycle.reclaimed_bytes + cycle.awaiting_sweep_bytes,
          .promoted_bytes = cycle.promoted_bytes,
          .objects_survived = cycle.objects_survived,
          .objects_copied = cycle.objects_copied,
          .objects_compacted = cycle.objects_compacted,
          .slots_visited = cycle.work.slots,
          .entries_visited = cycle.work.entries,
          .young_bytes = cycle.heap.young_bytes,
          .old_bytes = cycle.heap.old_bytes,
          .external_bytes = cycle.heap.external_bytes,
          .used_block_bytes = cycle.heap.used_block_bytes,
          .backed_bytes = cycle.heap.backed_bytes,
          .nursery_budget_bytes = cycle.heap.nursery_budget_bytes,
          .treatment = static_cast<Treatment>(cycle.promotion),
          .slots_surveyed = cycle.work.surveyed_slots,
          .untraced_bytes = cycle.untraced_bytes,
          .helpers = cycle.helpers,
          .awaiting_sweep_bytes = cycle.awaiting_sweep_bytes,
          .lazily_reclaimed_bytes = cycle.lazily_reclaimed_bytes,
          .lazily_returned_bytes = cycle.lazily_returned_bytes,
          .copied_bytes = cycle.copied_bytes,
          .promoted_in_place_bytes = cycle.promoted_in_place_bytes,
          .compacted_bytes = cycle.compacted_bytes,
          .returned_bytes = cycle.returned_bytes,
          .scratch_bytes = cycle.scratch_bytes,
          .minors = cycle.heap.minors,
          .majors = cycle.heap.majors,
          .blocks_evacuated = cycle.blocks_evacuated,
          .old_growth_bytes = growth.bytes,
          .old_growth_budget_bytes = growth.budget_bytes};
}

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

World::World(Stage& stage)
    : stage_(stage),
      executor_(stage.executor()),
      shadow_(stage.scenario().heap, stage.scenario().threads.size()),
      journal_(stage.scenario().threads.size()),
      residents_(stage.scenario().threads.size()),
      heap_(std::make_unique<Heap>(configure())) {
  testing::set_inspector(*heap_, *this);
  if (relocation::Listener* const listener = stage.listener().listener_for_new_heap())
    testing::set_relocation_listener(*heap_, *listener);
  const auto leader = [this]() -> Mutator& {
    return residents_[executor_.current_thread()].mutator();
  };
  sighting_.find = [leader](IdValue id) {
    return address_of(find(leader(), static_cast<ObjectId>(id)));
  };
  sighting_.peek_id = [leader](Address object) {
    return static_cast<IdValue>(peek_id(leader(), reinterpret_cast<void*>(object)));
  };
}

Config World::configure() {
  Config config = config_for(stage_.scenario().heap);
  config.slow_mutator_after = patience;
  config.observer = this;
  return config;
}

template <class Check>
void World::judge(Check check) {
  std::optional<Violation> violation;
  executor_.hold_switches();
  try {
    check();
  } catch (Violation& thrown) {
    violation = std::move(thrown);
  }
  executor_.release_switches();
  if (!violation) return;

  Finding finding{violation->invariant, violation->invariant, judged_step_, "",
                  std::move(violation->evidence)};
  if (cycle_) {
    // Whether a major was asked to compact is no part of what went wrong.
    finding.signature += cycle_->is_minor() ? " minor" : " major";
    finding.cycle = fmt::format("{} #{}", name_of(cycle_->kind), cycle_->number);
  }
  if (!violation->circumstances.empty()) finding.signature += " " + violation->circumstances;
  stage_.listener().on_violation(shadow_.graph(), finding);
  stage_.fail(std::move(finding));
}

void World::destroy_heap() {
  apply_events();
  heap_.reset();
  judge([this] { shadow_.after_teardown(std::move(graveyard_)); });
  list_roots();
  if (std::ranges::any_of(sighting_.roots,
                          [](const RootSighting& root) { return root.word != 0; })) {
    stage_.fail("dangling-handle", "a handle still refers into a heap that is gone");
  }
  for (const auto& [id, object] : shadow_.graph().ids) {
    if (!stage_.add_id(id)) stage_.fail("reused-id", "two heaps gave out the same ID");
  }
  stage_.add_digests(shadow_.digest(), shadow_.reads_digest());
}

void World::check_may_run(std::uint32_t thread) {
  const std::uint32_t leader = leader_.load(std::memory_order_relaxed);
  if (leader == nobody || leader == thread) return;
  stage_.fail("ran-in-pause",
              fmt::format("thread {} is running inside thread {}'s pause", thread, leader));
}

void World::on_cycle(const CycleStats& cycle) {
  const Scenario& scenario = stage_.scenario();
  // A leader's share of the last sweep counts both as that and as part of its own pause.
  const auto clocks = static_cast<int>(scenario.threads.size() + 1 + scenario.heap.helpers);
  cpu_time_ += cycle.cpu_time;
  if (cpu_time_ <= clocks * (executor_.now() - created_)) return;
  stage_.fail("wrong-account", "the cycles report more processor time than the threads have had");
}

void World::on_slow_mutator(std::string_view name, std::chrono::milliseconds /*waited*/) {
  for (std::uint32_t thread = 0; thread != residents_.size(); ++thread) {
    const bool innocent =
        thread == executor_.current_thread() || residents_[thread].is_surely_native();
    if (name == Resident::mutator_name(thread) && !innocent) return;
  }
  stage_.fail("wrong-mutator-named", fmt::format("the pause is not waiting for \"{}\"", name));
}

void World::on_world_stopped() {
  const std::uint32_t leader = executor_.current_thread();
  check_may_run(leader);
  leader_.store(leader, std::memory_order_relaxed);
  executor_.note_pause_began();
  if (std::ranges::any_of(residents_, &Resident::in_scope)) {
    stage_.fail("paused-in-scope", "the world stopped while a no-collection scope was open");
  }
  residents_[leader].last_pause = journal_.take_ticket();
  apply_events();
  list_roots();
  sighting_.frame_roots = sighting_.allocating_threads = 0;
  for (Resident& resident : residents_) {
    sighting_.frame_roots += resident.frame_root_count();
    if (std::exchange(resident.fills_a_block, false)) ++sighting_.allocating_threads;
  }
  judge([this] { shadow_.on_world_stopped(sighting_.roots); });
}

void World::before_cycle(std::uint64_t number, Collection kind, Cause cause) {
  const CycleHeading heading{number, static_cast<CycleKind>(kind), cause_of(cause)};
  cycle_ = heading;
  earlier_page_refusals_ = executor_.refusals(Resource::pages);
  stage_.listener().before_cycle(number, name_of(heading.kind));
  judge([&] { shadow_.before_cycle(heading); });
  stage_.listener().on_prediction(shadow_.graph(), number);
}

void World::after_cycle(const CycleStats& cycle) {
  cycles_.fetch_add(1, std::memory_order_relaxed);
  stage_.count(cycle.kind == Collection::minor ? &Exercise::minors : &Exercise::majors);
  if (cycle.blocks_evacuated != 0) stage_.count(&Exercise::compactions);
  sight_heap(cycle);
  judge([this] {
    stage_.count(&Exercise::objects_moved, shadow_.after_cycle(sighting_).objects_moved);
  });
  stage_.count(&Exercise::objects_checked, shadow_.object_count());
  cycle_.reset();
}

void World::before_resume() {
  executor_.note_pause_ended();
  leader_.store(nobody, std::memory_order_relaxed);
}

void World::after_teardown(const ProbeCounts& probes) { stage_.add_probes(probes); }

void World::apply_events() {
  const bool pages_were_refused = were_pages_refused();
  judge([&] {
    journal_.drain([&](StepIndex step, const Event& event) {
      judged_step_ = step;
      shadow_.apply(event, pages_were_refused);
    });
  });
  judged_step_.reset();
}

void World::list_roots() {
  sighting_.roots.clear();
  for (std::uint32_t thread = 0; thread != residents_.size(); ++thread) {
    residents_[thread].list_roots(thread, sighting_.roots);
  }
  for (std::uint8_t index = 0; index != roots_per_kind; ++index) {
    sighting_.roots.push_back(
        {RootSighting::Role::named, {RootKind::global, index}, 0, globals_.at(index).get()});
  }
}

void World::sight_heap(const CycleStats& cycle) {
  sighting_.claims = claims_of(cycle, testing::old_growth(*heap_));
  sighting_.pages_were_refused = were_pages_refused();
  sighting_.destroyed = std::exchange(graveyard_, {});
  list_roots();
  sighting_.objects.clear();
  testing::for_each_object(*heap_, [this](const ObjectInfo& info) {
    const bool young = testing::space_of(*heap_, info.object) == testing::Space::young;
    sighting_.objects.push_back({address_of(info.object), kind_of(*info.type), info.bytes, young});
  });
  sighting_.queued.clear();
  testing::for_each_queued_finalizer(*heap_, [this](void* object, void* data) {
    sighting_.queued.push_back({static_cast<FinalizerToken>(address_of(data)), address_of(object)});
  });
}

}  // namespace midden::repro
