// The heap's memory, and the accounts of what is in it.
//
// A young block is filled from its start, and can be read object by object up to its occupied
// bytes. An old block has holes, and is read by its marks, which cover every word of every small
// object and the first word of a large one. Between cycles the marks say exactly where the old
// objects are; free and young blocks have none. The exception is a block that was promoted
// untraced, which is read as a young one is, and offers no hole, until the next major.

#pragma once

#include <cstddef>

#include "heap/block_pool.h"
#include "heap/heap_bitmap.h"
#include "heap/hole_allocator.h"
#include "heap/object.h"
#include "instruments/relocation_reporter.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Mutators touch it under the allocator's lock; the collector, inside a pause.
struct Spaces {
  Spaces(const Config& config, SharedProbes& probes)
      : pool(config, probes),
        table(pool.table()),
        marks(table.geometry()),
        destructible(table.geometry()),
        tenured(BlockKind::small, pool, marks, probes),
        non_moving(BlockKind::non_moving, pool, marks, probes) {}

  const HeapGeometry& geometry() const { return table.geometry(); }

  // A new young block whose objects will have survived `age` minors; empty if there is no room.
  BumpRegion open_young_block(std::size_t age);
  // Records how far it was filled, and says how many bytes that is.
  std::size_t close_young_block(Address start, const BumpRegion& region);

  // Lets the block's allocator fill its holes. Requires a swept old span.
  void offer_holes(BlockId id);

  // Under ASan. Requires a block of small objects.
  void poison_holes(BlockId id) const;

  // Runs the destructors of a span's unmarked objects, and says how many.
  std::size_t destroy_unmarked(BlockId id);

  // `visit` is given each object and its size, and may overwrite the object's header.
  template <class Visit>
  void for_each_object_in(BlockId id, Visit visit) const {
    const Range range = table.range_of(id);
    const bool end_to_end = table[id].kind == BlockKind::large || table[id].unmarked ||
                            table.generation_of(id) == Generation::young;
    const Address end = end_to_end ? range.begin + table[id].occupied_bytes : range.end;
    const auto next_from = [&](Address at) { return end_to_end ? at : marks.find_set({at, end}); };
    for (Address at = next_from(range.begin); at < end;) {
      const Ref object = Ref::starting_at(at);
      const std::size_t bytes = object.bytes();
      visit(object, bytes);
      at = next_from(at + bytes);
    }
  }

  // In address order.
  template <class Visit>
  void for_each_object(Visit visit) const {
    pool.for_each_span([&](BlockId id) { for_each_object_in(id, visit); });
  }

  BlockPool pool;
  BlockTable& table;
  HeapBitmap marks;
  HeapBitmap destructible;  // the starts of objects whose destructors have yet to run
  HoleAllocator tenured;
  HoleAllocator non_moving;
  BlockList young;  // every young span

  // What the last cycle traced, and what was allocated since. The sweep never writes these.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;

  RelocationReporter report;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
