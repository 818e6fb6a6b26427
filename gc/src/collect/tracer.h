// One thread's part in a Trace: the tracing loop.
//
// An object in a condemned block is copied out. It is marked where it stands if it is large or
// pinned, if there is no room for the copy, or if the cycle promotes in place; its block then turns
// old. An old object is marked if the extent is the whole heap, and is otherwise taken for live and
// left alone.
//
// Whenever a slot that is old after this cycle is left referring to an object that is young after
// it, the slot is remembered.
//
// The loop is compiled twice. Alone, it needs no atomics. In company, threads race for each object:
// for its first mark bit, or, to copy it, for its header. Only the winner counts and scans the
// object, so only the winner writes its slots.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "collect/cycle_log.h"
#include "collect/slot_queue.h"
#include "collect/survivor_spaces.h"
#include "collect/trace_scratch.h"
#include "heap/aged_list.h"
#include "heap/remembered_set.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

enum class YoungFate : std::uint8_t {
  copied,
  marked,
  surveyed,  // marked, before it is condemned; see collect/survey.h
};

enum class Company : std::uint8_t { alone, shared };

// What all the threads of a trace agree on.
struct TraceRules {
  HeapGeometry geometry;
  Extent extent;
  YoungFate fate;
  std::size_t large_object_bytes;
  std::size_t piece_elements;
  // Work, in slots, from one offer of work to the next, and the fewest tasks that are worth one.
  std::size_t offer_slots;
  std::size_t offer_tasks;
  std::size_t survey_limit_bytes = SIZE_MAX;
  // An ephemeron waits on its key's header, so none does until helpers are done with the trace.
  bool awaits_keys = false;
};

// The parts of the heap that they work on.
struct TraceGround {
  Spaces& spaces;
  RememberedSet& remembered;
  TraceScratch& scratch;
  RememberedSet::Backlog dirty_blocks{};
};

// Where a tracer sends work that it could spare.
class WorkTaker {
 public:
  // It may take any of the stack's tasks, and any dirty blocks.
  virtual void offer(Seat seat, MarkStack& stack) = 0;

 protected:
  ~WorkTaker() = default;
};

template <Company With>
class Tracer {
 public:
  Tracer(const TraceRules& rules, TraceGround& ground, WorkTaker& taker, Seat seat,
         SurvivorSpaces& survivors, CycleLog& log);

  // Scans until its stack, the spilled objects and the dirty blocks are all used up, and then
  // brings the log and the remembered set up to date.
  void drain();

  // The rest is for the leader, alone.
  TraceRules& rules() { return rules_; }
  std::size_t slots_read() const { return log_.stats.work.slots + tally_.slots; }
  bool has_surveyed_enough() const;

  void trace_pin(Word word);
  void trace_word(Word& word);
  Ref trace_object(Ref object);
  void run_callback(Ref object);
  void await_key(EphemeronCell& cell);

  std::optional<Ref> survivor_of(Ref object) const;
  bool remember_if_outaged(Ref owner, Word word);

 private:
  static constexpr bool shared = With == Company::shared;

  struct Count {
    std::size_t objects = 0;
    std::size_t bytes = 0;
  };
  // Since the log was last brought up to date.
  struct Tally {
    std::size_t slots = 0;
    Count aged;
    Count tenured;
    Count retained;  // young, and marked where they stand
    Count marked_old;
    std::size_t retained_small_bytes = 0;
  };

  const Type& type_of(Ref object) const;
  void count_and_push(Count& count, Ref object, const Type& type, std::size_t bytes);
  std::size_t mark(Ref object, Count& count);
  void retain(Ref object);
  std::optional<Header> claim(Ref object, const Block& block);
  Ref evacuate(Ref object);
  Ref reach(Ref object, Generation generation);
  void wake_waiters(Ref object);

  Word relocated(Word word);
  void trace_queued();
  void enqueue(Word& slot, SlotQueue::Source source);

  void scan(ScanTask task);
  void scan_elements(ScanTask task, const Type& type);
  void scan_irregular(Ref object, const Type& type);
  void scan_stack();
  bool scan_a_dirty_block();
  void offer_if_due();
  void update_log();

  TraceRules rules_;
  Block* const blocks_;
  HeapBitmap& marks_;
  TraceGround& ground_;
  WorkTaker& taker_;
  const Seat seat_;
  MarkStack& stack_;
  WeakCells& weak_cells_;
  SurvivorSpaces& survivors_;
  CycleLog& log_;
  RememberedSet::Writer remembering_;
  Tally tally_;
  std::size_t next_offer_slots_;  // by tally_.slots
  SlotQueue queue_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
