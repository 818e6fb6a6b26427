// One heap of a scenario, with its shadow. This is where the two meet: in each pause it shows the
// shadow what the threads did, and what the collector made of it.

#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "midden/testing.h"
#include "repro/runner/executor.h"
#include "repro/runner/journal.h"
#include "repro/runner/objects.h"
#include "repro/runner/resident.h"
#include "repro/shadow/shadow_heap.h"

namespace midden::repro {

class Stage;

class World final : private Observer, private testing::Inspector {
 public:
  // What a mutator may keep a pause waiting before it is named.
  static constexpr std::chrono::milliseconds patience{1};

  // Throws std::bad_alloc if the collector does.
  explicit World(Stage& stage);

  // Requires that no thread is attached. Handles outlive it.
  void destroy_heap();

  Heap& heap() { return *heap_; }
  Resident& resident(std::uint32_t thread) { return residents_[thread]; }
  Globals& globals() { return globals_; }
  Graveyard& graveyard() { return graveyard_; }
  Journal& journal() { return journal_; }
  std::uint64_t cycles() const { return cycles_.load(std::memory_order_relaxed); }
  bool is_paused() const { return leader_.load(std::memory_order_relaxed) != nobody; }

  // A finding if another thread has the world stopped.
  void check_may_run(std::uint32_t thread);

 private:
  static constexpr std::uint32_t nobody = max_threads;

  void on_cycle(const CycleStats& cycle) override;
  void on_slow_mutator(std::string_view name, std::chrono::milliseconds waited) override;
  void on_world_stopped() override;
  void before_cycle(std::uint64_t number, Collection kind, Cause cause) override;
  void after_cycle(const CycleStats& cycle) override;
  void before_resume() override;
  void after_teardown(const ProbeCounts& probes) override;

  Config configure();
  // Since the last cycle began. An earlier refusal excuses nothing: the heap must be usable again.
  bool were_pages_refused() const {
    return executor_.refusals(Resource::pages) != earlier_page_refusals_;
  }
  void apply_events();
  void list_roots();
  void sight_heap(const CycleStats& cycle);
  // Runs a check of the shadow's, and turns its Violation into a finding.
  template <class Check>
  void judge(Check check);

  Stage& stage_;
  Executor& executor_;
  const std::chrono::nanoseconds created_ = executor_.now();
  std::chrono::nanoseconds cpu_time_{};  // that its cycles have reported
  ShadowHeap shadow_;
  Journal journal_;
  Graveyard graveyard_;
  Globals globals_;
  std::vector<Resident> residents_;
  std::unique_ptr<Heap> heap_;

  std::atomic<std::uint32_t> leader_ = nobody;
  std::atomic<std::uint64_t> cycles_ = 0;
  // Only a pause's leader touches the rest.
  std::optional<CycleHeading> cycle_;
  std::optional<StepIndex> judged_step_;  // of the event being applied
  std::uint64_t earlier_page_refusals_ = 0;
  HeapSighting sighting_;
};

}  // namespace midden::repro
