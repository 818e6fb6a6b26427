// One thread of a scenario: a program that uses the collector through its public API, and tells the
// journal what it did and saw.

#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "repro/runner/heap_under_test.h"
#include "repro/runner/scenario_run.h"
#include "repro/runner/step_cursor.h"

namespace midden::repro {

class Actor {
 public:
  Actor(ScenarioRun& scenario_run, std::uint32_t thread);

  // False if the calling thread must end, so that a new one can call this again.
  bool perform(const Steps& steps);
  // Nothing once the steps have ended.
  std::optional<StepIndex> step_under_way() const;
  // By the clock of ThreadRoots::native_entries.
  std::uint64_t step_began() const { return step_began_; }
  bool is_cancelled() const { return is_cancelled_.load(std::memory_order_relaxed); }

 private:
  // Garbage is numbered apart, so that how much of it fills a nursery changes no other serial.
  enum class Purpose : std::uint8_t { kept, garbage };

  // actor.cpp: dispatch, threads and heaps.
  void perform(const Step& step);
  bool is_running_a_soak() const;
  bool may_drop_much(Op op) const;
  void show_peak();
  void keep_soak_watched(Op op);
  void pause_for_the_watch();
  void perform_on_heap(const Step& step);
  bool ensure_running();
  void detach();
  void enter_native();
  void lend(Root root);
  void read_lent_objects();
  void await(std::uint32_t signal);
  void collect(Collection kind);
  void idle();
  void poll();
  void record(Event event) { record(tested_->journal().take_ticket(), std::move(event)); }
  void record(Ticket ticket, Event event);

  Mutator& mutator() { return own_roots_->mutator(); }
  Word get(Root root) const { return own_roots_->get(root, tested_->globals()); }
  void set(Root root, Word word) { own_roots_->set(root, word, tested_->globals()); }
  Collectable collectable() const {
    return own_roots_->in_scope() ? Collectable::no : Collectable::yes;
  }
  // Null unless the word refers into the heap.
  void* pointer_in(Word word) const {
    return reinterpret_cast<void*>(codec_.heap_address_in(word));
  }
  Word reference_to(const void* object) const {
    return object != nullptr ? codec_.reference_to(reinterpret_cast<Address>(object)) : 0;
  }

  // slot_steps.cpp: single objects and slots. An allocation that fails gives zero.
  Word allocate(Shape shape, std::uint32_t length, Purpose purpose = Purpose::kept);
  Word record_birth(void* object, ObjectForm form, Purpose purpose);
  Word make_weak(Word target);
  Word make_ephemeron(Word key, Word value);
  void request_oversize(std::uint32_t variant);
  void store(Word holder, std::size_t slot, Word value);
  void store_in_next_slot(const Step& step);
  // For a holder that was made since the last safepoint.
  void initialize_first_slot(Word holder, Word value);
  Word load(Word holder, std::size_t slot);
  void compare_and_swap(const Step& step);
  void copy(const Step& step);
  std::size_t slot_count_of(Word holder) const;

  // bulk_steps.cpp
  void build_list(const Step& step);
  void build_tree(const Step& step);
  Word build_bush(const Step& step, std::size_t count);
  void fill(const Step& step);
  void thin(const Step& step);
  void make_garbage(const Step& step);
  void fill_nursery();
  void build_chain(const Step& step);

  // service_steps.cpp: finalizers, IDs, external bytes and inspection.
  bool add_finalizer(Word object, Action action, std::size_t owed_bytes = 0);
  void cancel_finalizers(Word object);
  void queue_finalizers();
  void run_finalizers();
  static void finalize(Mutator& mutator, Handle<void*> object, void* token);
  void act(Action action, Handle<void*> object);
  void take_id(Word object);
  void peek_id(Word object);
  Word find(std::uint32_t nth);
  void charge(std::size_t bytes);
  void refund(std::size_t bytes);
  void own(Word object, std::size_t bytes);
  void add_external_bytes(std::size_t bytes);
  void remove_external_bytes(std::size_t bytes);
  void walk();
  void explain(Root root);

  // ending_steps.cpp
  void take_over_thread();
  void end_thread();
  void cancel();  // any thread
  void test_cancel();

  // fork_steps.cpp
  void fork();
  Outcome go_on_in_child();
  // Says how many cycles it ran.
  std::uint64_t use_heap_in_child();
  std::vector<Word> named_roots() const;
  std::optional<std::uint64_t> digest_unless_watched(const std::vector<Word>& roots) const;
  void expect_digest(const std::vector<Word>& roots, std::optional<std::uint64_t> digest);

  // sabotage.cpp. Each is true if it has performed the step, wrongly.
  bool botch(const Step& step);
  bool store_without_barrier(const Step& step);

  ScenarioRun& run_;
  Executor& executor_;
  const WordCodec codec_;
  const bool is_soak_;
  const std::uint64_t unwatched_bytes_;  // the most that a soak allocates between pauses
  StepIndex step_;
  std::uint64_t step_began_ = 0;
  std::vector<std::uint64_t> turns_;  // for each step that counts its turns
  StepCursor cursor_;
  bool performing_ = false;
  bool has_begun_ = false;
  bool thread_is_ending_ = false;
  std::atomic<bool> is_cancelled_ = false;  // changes under the executor's lock

  std::uint32_t place_ = 0;          // of the heap that it uses, or will attach to
  HeapUnderTest* tested_ = nullptr;  // while it is attached
  ThreadRoots* own_roots_ = nullptr;
  // What it had pinned when it entered native code, and each one's type.
  std::vector<std::pair<const void*, const Type*>> lent_;

  std::uint64_t objects_kept_ = 0;
  std::uint64_t garbage_made_ = 0;
  std::uint64_t finalizers_added_ = 0;
  std::vector<ObjectId> ids_;  // the first that it took, in any heap
  std::vector<Persistent<Word>> hoard_;
};

}  // namespace midden::repro
