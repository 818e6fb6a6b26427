// The state behind a Mutator, and the three fast paths over it: allocation, the barrier and polls.

#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "midden/config.h"
#include "midden/internal/geometry.h"
#include "midden/internal/list.h"
#include "midden/internal/seam.h"
#include "midden/probes.h"
#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR {
class Mutator;
}

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct HeapState;
struct MutatorState;
struct ThreadRecord;

// The part of a young block that a mutator, or the collector, is filling.
struct BumpRegion {
  Address cursor = 0;
  Address limit = 0;

  bool fits(std::size_t bytes) const { return bytes <= limit - cursor; }
  Address take(std::size_t bytes) {
    // Stores complete in order, so one that missed the cache would hold up all that follow it.
    constexpr std::size_t prefetch_bytes = 768;
    __builtin_prefetch(reinterpret_cast<const void*>(cursor + prefetch_bytes), 1);
    const Address start = cursor;
    cursor += bytes;
    platform::unpoison(start, bytes);
    return start;
  }
};

// Slots that the barrier has caught, and of which the remembered set has yet to hear. It is never
// left full, and every pause empties it before anything moves.
struct SlotBatch {
  std::size_t size = 0;
  std::size_t capacity = 0;
  std::array<const Word*, Config::max_barrier_batch_slots> slots{};
};

struct RootedNode {
  Word word;
  RootedNode* below;
};

// A mutator's place among those of its thread.
struct ThreadLink : Link<> {
  explicit ThreadLink(MutatorState* linked) : mutator(linked) {}
  MutatorState* mutator;
};

// Memory for one object. It must become one before its mutator's next safepoint.
struct Allocation {
  Address start;
  std::size_t stale_bytes;  // from its start; the rest is zero, and costs no memory until touched
};

// A claim that is not an object yet.
struct UnstampedObject {
  Allocation allocation{};
  const Type* type = nullptr;  // null if there is no such object
  std::size_t length = 0;

  // A fork may copy the memory between any two instructions, so both change `type` last.
  void begin(Allocation allocated, const Type& wanted, std::size_t elements);
  void* stamp();
};

// Only the mutator's own thread touches these fields, or the collector while that thread is
// stopped, unless a field says otherwise.
struct MutatorState : Link<> {
  // Bits of `status`. Zero is a running mutator that nobody waits for.
  static constexpr std::uint32_t stopped = 1;         // parked, or in native code
  static constexpr std::uint32_t stop_requested = 2;  // set and cleared under the safepoint's lock
  // These only send a poll to the slow path, and no pause changes them.
  static constexpr std::uint32_t watched = 4;          // an instrument wants to hear of every poll
  static constexpr std::uint32_t cycle_deferred = 8;   // one came due in a no-collection scope
  static constexpr std::uint32_t fork_requested = 16;  // set and cleared as stop_requested is

  // Under zeal, or with a cycle deferred, it is kept empty, so that every allocation takes the slow
  // path.
  BumpRegion tlab;
  platform::Atomic<std::uint32_t> status;  // any thread
  std::uint32_t no_collection_depth = 0;
  RootedNode* top_rooted = nullptr;
  HeapGeometry geometry;
  std::size_t large_object_bytes = 0;
  BarrierTables barrier;
  // The buffer's limit, or zero once any thread wants the next allocation to take the slow path.
  // The published steps read `buffer.limit` with no atomic, so no other thread may lower that.
  std::atomic<Address> fast_limit = 0;

  HeapState* heap = nullptr;
  Mutator* owner = nullptr;
  Address tlab_start = 0;
  bool in_native = false;
  bool leads_pause = false;
  bool asleep = false;         // waiting for a pause to end; under the safepoint's lock
  bool named_as_slow = false;  // by this pause; under the same lock
  bool runs_finalizers = false;
  std::array<char, 32> name{};
  std::uint32_t constructor_depth = 0;  // counts in no_collection_depth too

  // Written under the ProcessLock.
  platform::Atomic<ThreadRecord*> thread;
  ThreadLink thread_link{this};
  bool outlived_thread = false;  // so its roots and scopes may never be closed
  bool forgotten = false;        // by its heap, which may be gone

  // So that the child of a fork can tidy up after an allocation that it will not finish.
  UnstampedObject unstamped;
  Address last_non_moving = 0;  // of those that were claimed outside any constructor

  ProbeCounts unpublished_probes;
  SlotBatch batch;

  bool is_running() const { return !in_native && !leads_pause; }
  bool has_deferred_cycle() const { return (status.glance() & cycle_deferred) != 0; }
  // Any thread, after it has set a bit of `status`. allocate_slow has the other half of the race.
  void close_fast_path() { fast_limit.exchange(0, std::memory_order_acq_rel); }
};

void* allocate_slow(MutatorState& mutator, const Type& type, std::size_t length);
void poll_slow(MutatorState& mutator);
void remember_slot(MutatorState& mutator, const Word& slot);
void remember_owner(MutatorState& mutator, const void* owner);

// Writes the header and the length. Zeroing the rest is for the caller.
inline void* stamp_object(Address start, const Type& type, std::size_t length) {
  auto* const words = reinterpret_cast<Word*>(start);
  words[0] = address_of(&type);
  if (type.has_elements()) words[1] = length;
  return words + 1;
}

inline bool fits_tlab(const MutatorState& mutator, const Type& type, std::size_t length) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator allocates");
  MIDDEN_ASSERT(type.defect() == nullptr, type.defect());
  // The test on `length` keeps the size from wrapping. For a constant type, most of this folds.
  const std::size_t bytes = object_bytes(type, length);
  const bool small = length <= INT32_MAX && (bytes <= Config::min_large_object_bytes ||
                                             bytes <= mutator.large_object_bytes);
  return small && type.mobility == Mobility::movable &&
         mutator.tlab.cursor + bytes <= mutator.fast_limit.load(std::memory_order_relaxed);
}

inline void* allocate(MutatorState& mutator, const Type& type, std::size_t length) {
  if (!fits_tlab(mutator, type, length)) [[unlikely]]
    return allocate_slow(mutator, type, length);
  const std::size_t bytes = object_bytes(type, length);
  const Address start = mutator.tlab.take(bytes);
  std::memset(reinterpret_cast<void*>(start + header_bytes), 0, bytes - header_bytes);
  return stamp_object(start, type, length);
}

inline constexpr std::size_t max_tiny_bytes = 128;

// As allocate(), for a small type with no elements. The zeros are written where the fast and slow
// paths have met, so the compiler drops those that the caller goes on to overwrite.
template <const Type& Known>
void* allocate_tiny(MutatorState& mutator) {
  constexpr std::size_t bytes = object_bytes(Known, 0);
  void* object = nullptr;
  if (fits_tlab(mutator, Known, 0)) [[likely]] {
    object = stamp_object(mutator.tlab.take(bytes), Known, 0);
  } else {
    object = allocate_slow(mutator, Known, 0);
    if (object == nullptr) return nullptr;
  }
  return std::memset(object, 0, bytes - header_bytes);
}

// The barriers' one test of a store's target. A minor finds an old object's references only through
// the barriers' records, and it needs those that lead to young objects.
inline bool barrier_records(const MutatorState& mutator, Address target) {
  return mutator.geometry.contains(target) && mutator.barrier.is_young(target);
}

inline bool barrier_records_word(const MutatorState& mutator, Word word) {
  const ReferenceEncoding& encoding = mutator.geometry.encoding;
  return encoding.is_reference(word) && barrier_records(mutator, encoding.address_in(word));
}

// Follows every write of `value` to a slot on the heap. Most writes fill a young object, and many
// of the others go to a slot that is already recorded, so the target is looked up last.
template <Storable T>
void write_barrier(MutatorState& mutator, const Word& slot, T value) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  const HeapGeometry& geometry = mutator.geometry;
  MIDDEN_ASSERT(geometry.contains(address_of(&slot)),
                "a Member or an owner lies in its mutator's heap");
  if (mutator.barrier.is_young(address_of(&slot))) return;
  const auto word = std::bit_cast<Word>(value);
  if (!std::is_pointer_v<T> && !geometry.encoding.is_reference(word)) return;
  if (mutator.barrier.is_recorded(address_of(&slot))) return;
  const Address target = std::is_pointer_v<T> ? word : geometry.encoding.address_in(word);
  if (barrier_records(mutator, target)) remember_slot(mutator, slot);
}

inline void poll(MutatorState& mutator) {
  if (mutator.status.load(std::memory_order_relaxed) != 0) [[unlikely]]
    poll_slow(mutator);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
