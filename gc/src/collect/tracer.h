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
#include "collect/prefetch_queue.h"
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
  // A small object skips the stack if the slot queue holds fewer than this.
  std::uint32_t shortcut_below;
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
  MIDDEN_INLINE bool has_surveyed_enough() const {
    const std::size_t limit = rules_.survey_limit_bytes;
    return !shared && limit != SIZE_MAX &&
           (log_.small_survivor_bytes + tally_.retained_small.bytes >= limit ||
            slots_read() >= limit);
  }

  void trace_pin(Word word);
  void trace_word(Word& word);
  Ref trace_object(Ref object);
  void run_callback(Ref object);
  void await_key(EphemeronCell& cell);

  std::optional<Ref> survivor_of(Ref object) const;
  bool remember_if_outaged(Ref owner, Word word);

 private:
  static constexpr bool shared = With == Company::shared;

  // Whether the rules' fate is YoungFate::copied, for the code that runs for each object.
  enum class Moves : std::uint8_t { nothing, young };

  struct Count {
    std::size_t objects = 0;
    std::size_t bytes = 0;

    void add(std::size_t object_bytes) {
      ++objects;
      bytes += object_bytes;
    }
  };
  // Since the log was last brought up to date.
  struct Tally {
    std::size_t slots = 0;
    Count aged;
    Count tenured;
    Count retained_small;  // young, and marked where they stand
    Count retained_large;
    Count marked_old;
  };

  // An object, where it is now. It has a type if this thread reached it first, and so must scan it.
  struct Found {
    Ref object;
    const Type* type = nullptr;
    bool young = false;  // after this cycle
  };

  MIDDEN_INLINE const Type& type_of(Ref object) const;
  MIDDEN_INLINE void wake_waiters(Ref object);
  MIDDEN_INLINE Found mark(Ref object, Count& count);
  MIDDEN_INLINE Found retain(Ref object, Block& block);
  Found retain_uncopied(Ref object, Block& block);
  MIDDEN_INLINE std::optional<Header> claim(Ref object, const Block& block);
  MIDDEN_INLINE Found evacuate(Ref object, Block& block);
  template <Moves Moving>
  MIDDEN_INLINE Found reach(Ref object, std::size_t block_index);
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
  void scan_stack(std::size_t down_to = 0);
  bool scan_a_dirty_block();
  MIDDEN_INLINE void offer_if_due();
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
