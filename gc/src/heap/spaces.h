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
#include "heap/relocation_reporter.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Mutators touch it under the allocator's lock; the collector, inside a pause.
struct Spaces {
  Spaces(const Config& config, SharedProbes& probes)
      : pool(config, probes),
        table(pool.table()),
        marks(table.geometry()),
        destructible(table.geometry()),
        tenured_supply(BlockKind::small, pool, worker_lock),
        non_moving_supply(BlockKind::non_moving, pool, worker_lock),
        tenured(tenured_supply, marks),
        non_moving(non_moving_supply, marks) {}

  const HeapGeometry& geometry() const { return table.geometry(); }

  // A new young block whose objects will have survived `age` minors; empty if there is no room.
  BumpRegion open_young_block(std::size_t age);
  // Records how far it was filled, and says how many bytes that is.
  std::size_t close_young_block(Address start, const BumpRegion& region);

  // The bytes of a span's marked objects.
  std::size_t marked_bytes(BlockId id) const {
    const Range range = table.range_of(id);
    if (table[id].kind != BlockKind::large) return marks.set_bytes(range);
    return marks.test(range.begin) ? table[id].occupied_bytes : 0;
  }

  // Ends a span's sweep, and frees it if nothing lives. Says how many bytes of objects it lost.
  std::size_t keep_only(BlockId id, std::size_t live_bytes);
  // Lets the block's allocator fill its holes. Requires a swept old span.
  void offer_holes(BlockId id);

  // Under ASan. Requires a block of small objects.
  void poison_holes(BlockId id) const;

  // Runs the destructors of a span's unmarked objects, and says how many.
  std::size_t destroy_unmarked(BlockId id);

  // The ranges of a span in which objects lie end to end. It reads no object.
  template <class Visit>
  MIDDEN_INLINE void for_each_run_in(BlockId id, Visit visit_run) const {
    if (table[id].kind == BlockKind::large || table[id].unmarked ||
        table.generation_of(id) == Generation::young) {
      visit_run({table.start_of(id), table.start_of(id) + table[id].occupied_bytes});
    } else {
      marks.for_each_run(table.range_of(id), visit_run);
    }
  }

  // `visit` is given each object and its size, and may overwrite the object's header.
  template <class Visit>
  void for_each_object_in(BlockId id, Visit visit) const {
    for_each_run_in(id, [&](Range run) MIDDEN_INLINE { for_each_object_of(run, visit); });
  }

  // The same, for objects that lie end to end.
  template <class Visit>
  MIDDEN_INLINE static void for_each_object_of(Range run, Visit visit) {
    // Each object's address waits for the size of the last, so the processor does not run ahead.
    constexpr std::size_t prefetch_bytes = 1024;
    for (Address at = run.begin; at < run.end;) {
      __builtin_prefetch(reinterpret_cast<const void*>(at + prefetch_bytes));
      const Ref object = Ref::starting_at(at);
      const std::size_t bytes = object.bytes();
      visit(object, bytes);
      at += bytes;
    }
  }

  // In address order.
  template <class Visit>
  void for_each_object(Visit visit) const {
    pool.for_each_span([&](BlockId id) { for_each_object_in(id, visit); });
  }

  // Between cycles, with every buffer closed. A sweep may have so many dead bytes left to find.
  void check_invariants(std::size_t awaiting_sweep_bytes) const;

  BlockPool pool;
  BlockTable& table;
  HeapBitmap marks;
  HeapBitmap destructible;  // the starts of objects whose destructors have yet to run
  WorkerLock worker_lock;
  HoleSupply tenured_supply;
  HoleSupply non_moving_supply;
  HoleAllocator tenured;  // the leader's
  HoleAllocator non_moving;
  BlockList young;  // every young span

  // What the last cycle traced, and what was allocated since. The sweep never writes these.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;

  RelocationReporter report;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
