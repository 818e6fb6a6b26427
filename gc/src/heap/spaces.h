// The heap's memory, and the byte counts of what it holds.
//
// A young block is filled from its start, so it can be walked object by object up to its occupied
// bytes. An old block has holes, as in Immix, so it is walked by its marks. The marks cover every
// word of a small object, and the first word of a large one.
//
// Between cycles the marks show exactly where the old objects are, and free and young blocks have
// none. The exception is a block that was promoted untraced. Until the next major it has no marks,
// is walked like a young block, and offers no holes.

#pragma once

#include <cstddef>

#include "heap/block_pool.h"
#include "heap/heap_bitmap.h"
#include "heap/hole_allocator.h"
#include "heap/object.h"
#include "heap/relocation_reporter.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Mutators access the spaces under the allocation lock, and the collector inside a pause.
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

  // Returns a new young block for objects that have survived `age` minors. Returns an empty region
  // if there is no room.
  BumpRegion open_young_block(std::size_t age);
  // Records how many bytes of the block were filled, and returns that number.
  std::size_t close_young_block(Address start, const BumpRegion& region);

  // Returns the total size of a span's marked objects.
  std::size_t marked_bytes(BlockId id) const {
    const Range range = table.range_of(id);
    if (table[id].kind != BlockKind::large) return marks.set_bytes(range);
    return marks.test(range.begin) ? table[id].occupied_bytes : 0;
  }

  // Finishes sweeping a span, and frees it if `live_bytes` is zero. Returns the bytes reclaimed.
  std::size_t keep_only(BlockId id, std::size_t live_bytes);
  // Makes the block's holes available for allocation. Requires a swept old span.
  void offer_holes(BlockId id);

  // Poisons the block's holes under ASan. Requires a block of small objects.
  void poison_holes(BlockId id) const;

  // Runs the destructors of a span's unmarked objects, and returns how many ran.
  std::size_t destroy_unmarked(BlockId id);

  // Visits each run of contiguous objects in a span, without reading any object.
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

  // Like for_each_object_in, for one run of contiguous objects.
  template <class Visit>
  MIDDEN_INLINE static void for_each_object_of(Range run, Visit visit) {
    // Prefetch by hand. Each address depends on the previous object's size, so the processor cannot
    // run ahead.
    constexpr std::size_t prefetch_bytes = 1024;
    for (Address at = run.begin; at < run.end;) {
      __builtin_prefetch(reinterpret_cast<const void*>(at + prefetch_bytes));
      const Ref object = Ref::starting_at(at);
      const std::size_t bytes = object.bytes();
      visit(object, bytes);
      at += bytes;
    }
  }

  // Visits every object in the heap, in address order.
  template <class Visit>
  void for_each_object(Visit visit) const {
    pool.for_each_span([&](BlockId id) { for_each_object_in(id, visit); });
  }

  // Requires that no cycle is under way and that every TLAB is retired. `awaiting_sweep_bytes` is
  // the garbage that a lazy sweep has yet to find.
  void check_invariants(std::size_t awaiting_sweep_bytes) const;

  BlockPool pool;
  BlockTable& table;
  HeapBitmap marks;
  HeapBitmap destructible;  // the starts of objects whose destructors have yet to run
  WorkerLock worker_lock;
  HoleSupply tenured_supply;
  HoleSupply non_moving_supply;
  HoleAllocator tenured;  // the leader's allocator; each helper makes its own
  HoleAllocator non_moving;
  BlockList young;  // every young span

  // The bytes that survived the last cycle, plus those allocated since. The sweep never changes
  // these.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;

  RelocationReporter report;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
