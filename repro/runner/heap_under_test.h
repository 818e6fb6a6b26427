// One heap of a scenario, with its threads' roots. It checks how pauses treat the threads, and has
// a Watch show each pause to the oracle.

#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "midden/testing.h"
#include "repro/runner/executor.h"
#include "repro/runner/journal.h"
#include "repro/runner/objects.h"
#include "repro/runner/thread_roots.h"
#include "repro/runner/watch.h"

namespace midden::repro {

class ScenarioRun;

class HeapUnderTest final : private Observer, private testing::Inspector {
 public:
  // What a mutator may keep a pause waiting before it is named.
  static constexpr std::chrono::milliseconds patience{1};

  // Throws std::bad_alloc if the collector does.
  explicit HeapUnderTest(ScenarioRun& scenario_run);

  // Requires that no thread is attached. Handles outlive it.
  void destroy_heap();

  // In the child of that thread's fork. The watch ends, unless it can go on from where it was.
  void go_on_in_child(std::uint32_t thread);
  bool is_watched() const { return is_watched_; }

  Heap& heap() { return *heap_; }
  ThreadRoots& own_roots(std::uint32_t thread) { return thread_roots_[thread]; }
  std::span<ThreadRoots> thread_roots() { return thread_roots_; }
  Globals& globals() { return globals_; }
  Graveyard& graveyard() { return graveyard_; }
  Journal& journal() { return journal_; }
  std::uint64_t cycles() const { return cycles_.load(std::memory_order_relaxed); }
  std::uint64_t pauses() const { return pauses_.load(std::memory_order_relaxed); }
  bool is_paused() const { return leader_.load(std::memory_order_relaxed) != nobody; }

  // Requires a stopped world.
  Mutator& leading_mutator() const { return *leading_mutator_; }
  void list_roots(std::vector<RootSnapshot>& roots) const;

  // A finding if another thread has the world stopped.
  void check_may_run(std::uint32_t thread);

 private:
  static constexpr std::uint32_t nobody = max_threads;

  void on_cycle(const CycleStats& cycle) override;
  void on_slow_mutator(std::string_view name, std::chrono::milliseconds waited) override;
  void on_world_stopped(Mutator& leading_mutator) override;
  void before_cycle(std::uint64_t number, Collection kind, Cause cause) override;
  void after_cycle(const CycleStats& cycle) override;
  void before_resume() override;
  void after_teardown(const ProbeCounts& probes) override;

  Config configure();
  // Runs a check of the oracle's, and turns its Violation into a finding.
  template <class Check>
  void judge(Check check);

  ScenarioRun& run_;
  Executor& executor_;
  const std::chrono::nanoseconds created_ = executor_.now();
  std::chrono::nanoseconds cpu_time_{};  // that its cycles have reported
  Journal journal_;
  Graveyard graveyard_;
  Globals globals_;
  std::vector<ThreadRoots> thread_roots_;
  std::unique_ptr<Watch> watch_;
  bool is_watched_ = true;
  std::unique_ptr<Heap> heap_;

  std::atomic<std::uint32_t> leader_ = nobody;
  std::atomic<std::uint64_t> cycles_ = 0;
  std::atomic<std::uint64_t> pauses_ = 0;
  // Only a pause's leader touches the rest.
  Mutator* leading_mutator_ = nullptr;  // it may still be attaching
  std::optional<CycleHeading> cycle_;
};

}  // namespace midden::repro
