// The functions that turn the instruments on. Each adds a Listener to a heap that has no mutator
// yet. Heap's constructor calls those that the Config asks for.

#pragma once

#include <atomic>
#include <cstdint>

#include "instruments/address_set.h"
#include "instruments/protection.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The last point at which zeal was due to collect, or zero. A signal handler may read it.
using ZealProgress = std::atomic<std::uint64_t>;
const ZealProgress& add_zeal(HeapState& heap);

// The heap checker's records of the objects that cycles moved or freed.
struct Vacancies {
  const FreedObjectLog& log;
  const AddressSet& starts;      // where the current cycle's objects began; valid in on_cycle_ended
  const Protection* protection;  // null if protection is off
};
Vacancies add_heap_checker(HeapState& heap);
void add_verifier(HeapState& heap, const Vacancies& vacancies);

// Throws std::invalid_argument if the trace file cannot be opened. Opening a FIFO blocks until it
// has a reader, so the caller must hold no lock.
void add_cycle_trace(HeapState& heap);

// `zeal` and `protection` are null if those instruments are off.
void add_session(HeapState& heap, const ZealProgress* zeal, const Protection* protection);

// Records that the program tried to create a heap. Call this for every attempt, with or without
// instruments.
void note_heap_wanted();

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
