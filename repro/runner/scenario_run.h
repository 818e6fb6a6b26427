// What all the threads of a run share: its heaps, its signals and its results.
//
// Apart from the making and ending of heaps, it shares through relaxed atomics alone, which order
// nothing.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "repro/oracle/digest.h"
#include "repro/oracle/events.h"
#include "repro/runner/executor.h"

namespace midden::repro {

class Actor;
class HeapUnderTest;

class ScenarioRun {
 public:
  ScenarioRun(const Scenario& scenario, Tier judged, RunListener& listener);
  ScenarioRun(const ScenarioRun&) = delete;
  ScenarioRun& operator=(const ScenarioRun&) = delete;
  ~ScenarioRun();

  Outcome run();
  // Safe in a signal handler.
  ProbeCounts probes() const;

  // The rest is for the run's threads.

  const Scenario& scenario() const { return scenario_; }
  Tier judged() const { return judged_; }
  Executor& executor() { return *executor_; }
  RunListener& listener() { return *listener_; }
  Actor& current_actor();
  // Modulo the number of threads.
  Actor& actor(std::uint32_t thread) { return *actors_[thread % actors_.size()]; }

  // The world in that place, created if need be. Null if the collector cannot create its heap.
  HeapUnderTest* join_heap(std::uint32_t place);
  void leave_heap(std::uint32_t place);
  void destroy_heap_if_unused(std::uint32_t place);

  // In the child of that thread's fork. Gives the counts that its parent had gathered.
  ProbeCounts go_on_in_child(std::uint32_t thread);
  bool has_world(std::uint32_t place) const { return heaps_.at(place).load() != nullptr; }
  void destroy_heap_in_child(std::uint32_t place);

  void raise_signal(std::uint32_t signal);
  // Returns too when every other thread has ended or waits in vain, so it cannot deadlock.
  void await_signal(std::uint32_t thread, std::uint32_t signal);

  void count(std::uint64_t Exercise::* counter, std::uint64_t amount = 1);
  void add_probes(const ProbeCounts& probes);
  // Of a heap that is gone. False if another heap gave out the same one.
  bool add_id(IdValue id);
  void add_digests(const Digest& digest, const Digest& reads_digest);

  // A finding with no step is given the current one.
  [[noreturn]] void fail(Finding finding);
  // Returns only if the run is not judged by that promise.
  void report(Promise promise, const char* invariant, std::string evidence);

 private:
  // What a thread waits for: a signal's number, or one of these.
  static constexpr std::uint32_t working = max_signals;
  static constexpr std::uint32_t ended = max_signals + 1;

  void run_thread(std::uint32_t thread);
  bool is_raised(std::uint32_t signal) const;
  bool could_anyone_signal() const;

  const Scenario& scenario_;
  Tier judged_;
  RunListener* listener_;
  std::unique_ptr<Executor> executor_;
  std::vector<std::unique_ptr<Actor>> actors_;
  std::array<std::atomic<HeapUnderTest*>, max_heaps> heaps_{};  // owned
  // Attached threads, and those on their way. They are counted outside the world, as nothing that
  // TSan can see orders a look at the count before another thread's freeing of that.
  std::array<std::atomic<std::uint32_t>, max_heaps> users_{};

  std::atomic<std::uint32_t> signals_ = 0;
  std::array<std::atomic<std::uint32_t>, max_threads> waits_{};
  std::atomic<std::size_t> threads_ended_ = 0;

  // Accessed only through std::atomic_ref.
  mutable Exercise exercise_;
  mutable ProbeCounts probes_of_destroyed_heaps_;
  std::atomic<std::uint64_t> digest_ = 0;
  std::atomic<std::uint64_t> reads_digest_ = 0;

  std::mutex ids_mutex_;  // orders only threads that have each destroyed a heap
  std::unordered_set<IdValue> ids_;
};

}  // namespace midden::repro
