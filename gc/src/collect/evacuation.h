// The old objects that one compaction moves, and the blocks that they leave. The Compactor or the
// Defragmenter fills it in. The cycle then calls unmark_moved, updates every reference with a
// PointerUpdater, and calls finish.

#pragma once

#include <array>

#include "collect/cycle_log.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Evacuation {
 public:
  Evacuation(Spaces& spaces, CycleLog& log) : spaces_(spaces), table_(spaces.table), log_(log) {}

  // `destination` must already be marked, and counted in its block.
  void move(Ref object, Address destination, std::size_t bytes) {
    table_.at(object.start()).occupied_bytes -= bytes;
    object.move_to(destination, bytes);
    spaces_.report.evacuated(object, Ref::starting_at(destination));
    ++log_.stats.objects_compacted;
    log_.stats.compacted_bytes += bytes;
  }

  // Adds a block out of which some objects have moved.
  void add_source(BlockId id) {
    table_.change_generation(id, Generation::old, Generation::condemned);
    sources_.push(table_, id);
    ++log_.stats.blocks_evacuated;
  }

  // Clears the marks at the moved objects' old addresses, so that a walk meets only those that
  // stay.
  void unmark_moved() {
    sources_.for_each(table_, [this](BlockId id) {
      if (table_[id].occupied_bytes == 0) return spaces_.marks.clear(table_.range_of(id));
      spaces_.for_each_moved_in(id, [this](Ref object, std::size_t bytes) {
        spaces_.marks.clear({object.start(), object.start() + bytes});
      });
    });
  }

  // Frees the sources that are now empty.
  void finish() {
    while (const std::optional<BlockId> id = sources_.pop(table_)) {
      if (table_[*id].occupied_bytes == 0) {
        spaces_.pool.release(*id);
        continue;
      }
      table_.change_generation(*id, Generation::condemned, Generation::old);
      spaces_.poison_holes(*id);
    }
    spaces_.report.compaction_committed();
  }

 private:
  Spaces& spaces_;
  BlockTable& table_;
  CycleLog& log_;
  BlockList sources_;
};

// Blocks in buckets by how full they are, emptiest first. A bucket sort needs no scratch memory.
using Ranking = std::array<BlockList, 32>;

inline void rank(Ranking& ranking, const BlockTable& table, BlockId id, std::size_t bytes) {
  ranking[(bytes - 1) * ranking.size() / table.block_bytes()].push(table, id);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
