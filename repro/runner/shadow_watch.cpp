// The Watch for an ordinary scenario. In each pause, it gives the shadow heap the threads' events,
// and then a snapshot of the heap after each cycle.

#include <algorithm>

#include "repro/oracle/shadow_heap.h"
#include "repro/oracle/violation.h"
#include "repro/runner/heap_under_test.h"
#include "repro/runner/scenario_run.h"

namespace midden::repro {
namespace {

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

class ShadowWatch final : public Watch {
 public:
  ShadowWatch(ScenarioRun& run, HeapUnderTest& tested)
      : run_(run),
        tested_(tested),
        shadow_(run.scenario().heap, run.scenario().threads.size(), run.judged()) {
    snapshot_.find = [this](IdValue id) {
      return address_of(find(tested_.leading_mutator(), static_cast<ObjectId>(id)));
    };
    snapshot_.peek_id = [this](Address object) {
      return static_cast<IdValue>(
          peek_id(tested_.leading_mutator(), reinterpret_cast<void*>(object)));
    };
    snapshot_.pacer.spare_bytes = [this](std::size_t used_bytes) {
      return testing::spare_bytes(tested_.heap(), used_bytes);
    };
    snapshot_.pacer.is_pressed = [this](std::size_t live_bytes, std::size_t used_bytes) {
      return testing::is_pressed(tested_.heap(), live_bytes, used_bytes);
    };
  }

  void on_world_stopped() override {
    apply_events();
    tested_.list_roots(snapshot_.roots);
    snapshot_.frame_roots = snapshot_.allocating_threads = 0;
    for (ThreadRoots& roots : tested_.thread_roots()) {
      snapshot_.frame_roots += roots.frame_root_count();
      if (std::exchange(roots.has_tlab, false)) ++snapshot_.allocating_threads;
    }
    shadow_.on_world_stopped(snapshot_.roots);
  }

  void before_cycle(const CycleHeading& cycle) override {
    earlier_page_refusals_ = run_.executor().refusals(Resource::pages);
    shadow_.before_cycle(cycle);
    run_.listener().on_prediction(shadow_.graph(), cycle.number);
  }

  void after_cycle(const CycleStats& cycle) override {
    DestructorLog& log = tested_.destructor_log();
    shadow_.apply(event::Refunded{std::exchange(log.refunded_bytes, 0)}, false);
    snapshot_.destroyed = std::exchange(log.serials, {});
    snapshot_heap(cycle);
    run_.count(&Exercise::objects_moved, shadow_.after_cycle(snapshot_));
    run_.count(&Exercise::objects_checked, shadow_.object_count());
  }

  void before_resume() override { shadow_.before_resume(); }

  void before_teardown() override { apply_events(); }

  void after_teardown() override {
    shadow_.after_teardown(tested_.destructor_log().serials);
    for (const auto& [id, object] : shadow_.graph().ids) {
      if (!run_.add_id(id))
        violated(Promise::identity, "reused-id", "", {"two heaps gave out the same ID"});
    }
    run_.add_digests(shadow_.digest(), shadow_.reads_digest());
  }

  void explain(Finding& finding) override {
    finding.step = judged_step_;
    run_.listener().on_violation(shadow_.graph(), finding);
  }

 private:
  // Returns whether a fault has refused pages since the last cycle began. An earlier refusal is no
  // excuse for a failed allocation, because the heap must recover from it.
  bool were_pages_refused() const {
    return run_.executor().refusals(Resource::pages) != earlier_page_refusals_;
  }

  void apply_events() {
    const bool pages_were_refused = were_pages_refused();
    tested_.journal().drain([&](StepIndex step, const Event& event) {
      judged_step_ = step;
      shadow_.apply(event, pages_were_refused);
    });
    judged_step_.reset();
  }

  void snapshot_heap(const CycleStats& cycle) {
    const Heap& heap = tested_.heap();
    snapshot_.claims = cycle;
    snapshot_pacer(testing::pacer_inputs(heap));
    snapshot_.pages_were_refused = were_pages_refused();
    tested_.list_roots(snapshot_.roots);
    snapshot_.objects.clear();
    testing::for_each_object(heap, [&](const ObjectInfo& info) {
      const bool young = testing::space_of(heap, info.object) == testing::Space::young;
      snapshot_.objects.push_back(
          {address_of(info.object), kind_of(*info.type), info.bytes, young});
    });
    snapshot_.queued.clear();
    testing::for_each_queued_finalizer(heap, [this](void* object, void* data) {
      snapshot_.queued.push_back(
          {static_cast<FinalizerToken>(address_of(data)), address_of(object)});
    });
  }

  void snapshot_pacer(const testing::PacerInputs& inputs) {
    PacerSnapshot& pacer = snapshot_.pacer;
    pacer.charged_young_bytes = inputs.charges.young_bytes;
    pacer.charged_old_bytes = inputs.charges.old_bytes;
    pacer.charged_external_bytes = inputs.charges.external_bytes;
    pacer.allocated_bytes = inputs.yield.allocated_bytes;
    pacer.small_survivor_bytes = inputs.yield.small_survivor_bytes;
    pacer.revived_bytes = inputs.yield.revived_bytes;
    pacer.cleared_bytes = inputs.yield.cleared_bytes;
    pacer.old_growth_bytes = inputs.yield.old_growth_bytes;
    pacer.early_growth_bytes = inputs.yield.early_growth_bytes;
    pacer.old_bytes = inputs.yield.old_bytes;
    pacer.stranded_bytes = inputs.yield.stranded_bytes;
    pacer.used_bytes = inputs.yield.used_bytes;
    pacer.room_bytes = inputs.yield.room_bytes;
    pacer.allocating_mutators = inputs.yield.allocating_mutators;
    pacer.table_entries = inputs.table_entries;
    snapshot_.hollow_bytes = inputs.hollow_bytes;
  }

  ScenarioRun& run_;
  HeapUnderTest& tested_;
  ShadowHeap shadow_;
  std::optional<StepIndex> judged_step_;  // the step whose event is being applied
  std::uint64_t earlier_page_refusals_ = 0;
  HeapSnapshot snapshot_;
};

}  // namespace

std::unique_ptr<Watch> make_shadow_watch(ScenarioRun& run, HeapUnderTest& tested) {
  return std::make_unique<ShadowWatch>(run, tested);
}

}  // namespace midden::repro
