// One thread's part in a Trace: the tracing loop.
//
// Objects wait on a stack to be scanned. Their slots wait in a queue while their referents are
// fetched, and each is then handed to the ObjectTracer, and redirected if its referent moved.
//
// Whenever a slot that is old after this cycle is left referring to an object that is young after
// it, the slot is remembered.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "collect/object_tracer.h"
#include "collect/prefetch_queue.h"
#include "collect/trace_scratch.h"
#include "heap/remembered_set.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Whether a slot must be remembered if it is left referring to a young object, and as what.
enum class Source : std::uint8_t { young_holder, old_holder, remembered_set };

struct QueuedSlot {
  Word* slot;
  // As it was then. A callback that reports the same slot may redirect it in the meantime.
  Ref referent;
  std::uint32_t block_index;  // the referent's
  Source source;
};
using SlotQueue = PrefetchQueue<QueuedSlot>;

// An object is small enough to skip the stack if its slots are all among its first so many words.
inline constexpr std::uint32_t shortcut_slots = 8;

// The parts of the heap that the threads of a trace work on.
struct TraceContext {
  Spaces& spaces;
  RememberedSet& remembered;
  TraceScratch& scratch;
  RememberedSet::Backlog dirty_blocks{};
};

// Where a tracer sends work that it could spare.
class WorkTaker {
 public:
  // It may take any of the stack's tasks, and any dirty blocks.
  virtual void offer(WorkerId worker, MarkStack& stack) = 0;

 protected:
  ~WorkTaker() = default;
};

template <Concurrency Mode>
class Tracer {
 public:
  Tracer(const TraceRules& rules, TraceContext& context, WorkTaker& taker, WorkerId worker,
         SurvivorSpaces& survivors, CycleLog& log);

  // Scans until its stack, the spilled objects and the dirty blocks are all used up, and then
  // brings the log and the remembered set up to date.
  void drain();

  // The rest is for the leader, alone.
  const TraceRules& rules() const { return object_tracer_.rules(); }
  void adopt_sample() { object_tracer_.adopt_sample(); }
  // With the ephemerons that it has only listed so far, too.
  void begin_awaiting_keys();
  std::size_t slots_read() const { return log_.stats.work.slots + slots_; }
  MIDDEN_INLINE bool has_sampled_enough() const {
    const std::size_t limit = object_tracer_.rules().sample_limit_bytes;
    return !shared && limit != SIZE_MAX &&
           (object_tracer_.small_survivor_bytes() >= limit || slots_read() >= limit);
  }

  void trace_pin(Word word);
  void trace_word(Word& word);
  Ref trace_object(Ref object);
  void run_callback(Ref object);

  std::optional<Ref> survivor_of(Ref object) const { return object_tracer_.survivor_of(object); }
  bool remember_if_old_to_young(Ref owner, Word word);

 private:
  static constexpr bool shared = Mode == Concurrency::parallel;

  Ref push(Found found);

  MIDDEN_INLINE void redirect(Word& slot, Ref copy);
  MIDDEN_INLINE void enqueue(const HeapGeometry& geometry, Word& slot, Source source);
  MIDDEN_INLINE void feed(const HeapGeometry& geometry, Word& slot, Source source);
  template <Moves Moving>
  MIDDEN_INLINE void trace_queued();
  template <Moves Moving>
  [[gnu::noinline]] void trace_batch();
  void trace_some_queued();

  MIDDEN_INLINE void scan(ScanTask task);
  void scan_elements(ScanTask task, const Type& type, Source source);
  void scan_irregular(Ref object, const Type& type);
  void await_key(EphemeronCell& cell);
  void scan_stack(std::size_t down_to = 0);
  bool scan_a_dirty_block();
  MIDDEN_INLINE void offer_if_due();
  void update_log();

  ObjectTracer<Mode> object_tracer_;
  TraceContext& context_;
  WorkTaker& taker_;
  const WorkerId worker_;
  MarkStack& stack_;
  WeakCells& weak_cells_;
  CycleLog& log_;
  RememberedSet::Writer remembering_;
  // An ephemeron waits on its key's header, so none does until helpers are done with the trace.
  bool awaits_keys_ = false;
  std::size_t slots_ = 0;         // read since the log was last brought up to date
  std::size_t next_offer_slots_;  // by slots_
  // Never full between two calls: a batch adds slots only while that leaves room for one more, and
  // feed() takes at least one out whenever it might have filled it.
  SlotQueue queue_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
