// Evacuates sparse old blocks, after a major's sweep.
//
// It plans, then reserves every destination, and only then copies. Nothing after the reservation
// can fail, and nothing before it changes an object or an account.

#pragma once

#include <array>
#include <cstddef>

#include "collect/cycle_log.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Compactor {
 public:
  enum class Goal : std::uint8_t {
    clear_gain,       // enough blocks to be worth a second pass over the heap
    shed_bloat,       // the same, from fuller blocks too
    any_gain,         // a block
    move_everything,  // for zeal, and whatever the gain
  };

  Compactor(const Config& config, Spaces& spaces, CycleLog& log)
      : config_(config), spaces_(spaces), table_(spaces.table), log_(log) {}

  // A guess, from a sample of the marks, that needs no sweep.
  bool may_gain_clearly(Goal goal) const;

  // Copies the objects of the blocks that it chooses. If it says that it did, the caller must put
  // every reference through a PointerUpdater, and then call finish().
  bool evacuate(Goal goal);
  // Frees the evacuated blocks.
  void finish();

 private:
  // Blocks by how full they are: a sort that needs no scratch.
  using Ranking = std::array<BlockList, 32>;

  struct Plan {
    std::size_t sources = 0;  // the first so many of the ranking
    std::size_t destinations = 0;

    std::size_t gain() const { return sources - destinations; }
  };

  std::size_t max_percent_for(Goal goal) const;
  std::size_t live_bytes_in(BlockId id) const;
  std::size_t rank_sparse_blocks(std::size_t max_percent, Ranking& ranking);
  Plan plan(const Ranking& ranking, Goal goal);
  std::optional<BlockList> reserve(std::size_t count);
  void copy(Ranking& ranking, std::size_t source_count, BlockList destinations);
  bool is_at_most(std::size_t percent, std::size_t live_bytes) const {
    return live_bytes * 100 <= table_.block_bytes() * percent;
  }

  const Config& config_;
  Spaces& spaces_;
  BlockTable& table_;
  CycleLog& log_;
  BlockList evacuated_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
