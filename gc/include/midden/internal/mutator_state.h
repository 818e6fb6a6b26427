// The state behind a Mutator, and the three fast paths over it: allocation, the barrier and polls.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "midden/config.h"
#include "midden/internal/list.h"
#include "midden/internal/seam.h"
#include "midden/probes.h"
#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct HeapState;

using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

enum class Generation : std::uint8_t {
  free,
  young,
  old,
  condemned,  // only inside a pause: its objects are being moved out or freed
};

// What it takes to tell a word's generation. Fixed for the life of the heap, though the table's
// entries are not: the one for a block changes only while no other thread can reach into it.
struct HeapGeometry {
  Address base = 0;
  std::size_t reserved_bytes = 0;
  std::size_t block_shift = 0;
  const Generation* generations = nullptr;
  ReferenceEncoding encoding;

  bool contains(Address address) const { return address - base < reserved_bytes; }
  std::size_t word_index_of(Address address) const { return (address - base) / word_bytes; }
  std::size_t block_index_of(Address address) const { return (address - base) >> block_shift; }
  Generation generation_at(Address address) const {
    MIDDEN_ASSERT(contains(address), "a Member or an owner lies in its mutator's heap");
    return generations[block_index_of(address)];
  }
  bool is_young(Address address) const { return generation_at(address) == Generation::young; }

  bool refers_into_heap(Word word) const {
    return encoding.is_reference(word) && contains(encoding.address_in(word));
  }
  bool refers_to_young(Word word) const {
    return refers_into_heap(word) && is_young(encoding.address_in(word));
  }
};

// The part of a young block that a mutator, or the collector, is filling.
struct BumpRegion {
  Address cursor = 0;
  Address limit = 0;

  bool fits(std::size_t bytes) const { return bytes <= limit - cursor; }
  Address take(std::size_t bytes) {
    const Address start = cursor;
    cursor += bytes;
    platform::unpoison(start, bytes);
    return start;
  }
};

struct RootedNode {
  Word word;
  RootedNode* below;
};

// Only the mutator's own thread touches these fields, or the collector while that thread is
// stopped, unless a field says otherwise.
struct MutatorState : Link<> {
  // Bits of `status`. Zero is a running mutator that nobody waits for.
  static constexpr std::uint32_t stopped = 1;         // parked, or in native code
  static constexpr std::uint32_t stop_requested = 2;  // set and cleared under the rendezvous's lock
  static constexpr std::uint32_t zealous =
      4;  // set for good, so that every poll takes the slow path

  BumpRegion buffer;  // under zeal it is kept empty, so that every allocation takes the slow path
  platform::Atomic<std::uint32_t> status;  // any thread
  std::uint32_t no_collection_depth = 0;
  RootedNode* top_rooted = nullptr;
  HeapGeometry geometry;
  const platform::Atomic<Word>* remembered_slots = nullptr;  // one bit per word of the heap
  std::size_t large_object_bytes = 0;

  HeapState* heap = nullptr;
  Address buffer_start = 0;
  bool in_native = false;
  bool leads_pause = false;
  bool asleep = false;  // waiting for a pause to end; under the rendezvous's lock
  std::array<char, 32> name{};
  std::uint32_t constructor_depth = 0;  // counts in no_collection_depth too
  ProbeCounts unpublished_probes;

  bool is_running() const { return !in_native && !leads_pause; }
};

void* allocate_slow(MutatorState& mutator, const Type& type, std::size_t length);
void poll_slow(MutatorState& mutator);
void remember_slot(MutatorState& mutator, const Word& slot);
void remember_owner(MutatorState& mutator, const void* owner);

// Makes an object of the zeroed memory at `start`.
inline void* stamp_object(Address start, const Type& type, std::size_t length) {
  auto* const words = reinterpret_cast<Word*>(start);
  words[0] = address_of(&type);
  if (type.has_elements()) words[1] = length;
  return words + 1;
}

inline void* allocate(MutatorState& mutator, const Type& type, std::size_t length) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator allocates");
  MIDDEN_ASSERT(type.defect() == nullptr, type.defect());
  // The test on `length` keeps the size from wrapping. For a constant type, most of this folds.
  const std::size_t bytes = object_bytes(type, length);
  const bool small = length <= INT32_MAX && (bytes <= Config::min_large_object_bytes ||
                                             bytes <= mutator.large_object_bytes);
  if (!small || type.mobility != Mobility::movable || !mutator.buffer.fits(bytes)) [[unlikely]] {
    return allocate_slow(mutator, type, length);
  }
  const Address start = mutator.buffer.take(bytes);
  std::memset(reinterpret_cast<void*>(start + header_bytes), 0, bytes - header_bytes);
  return stamp_object(start, type, length);
}

// Follows every write of `word` to a slot on the heap. Most writes initialise a young object, so
// the slot's generation is tested first.
inline void write_barrier(MutatorState& mutator, const Word& slot, Word word) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  const HeapGeometry& geometry = mutator.geometry;
  if (geometry.is_young(address_of(&slot)) || !geometry.refers_to_young(word)) return;
  const std::size_t index = geometry.word_index_of(address_of(&slot));
  const Word recorded = mutator.remembered_slots[index / 64].load(std::memory_order_relaxed);
  if (((recorded >> (index % 64)) & 1U) == 0) remember_slot(mutator, slot);
}

inline void poll(MutatorState& mutator) {
  if (mutator.status.load(std::memory_order_relaxed) != 0) [[unlikely]]
    poll_slow(mutator);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
