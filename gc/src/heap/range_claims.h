// Divides the heap into ranges of blocks, and gives each range to exactly one thread.
//
// Each range has a flag, which a thread sets to claim it. Threads start far apart and move forward,
// so they share no cursor and rarely contend until the end.

#pragma once

#include <algorithm>
#include <cstddef>

#include "heap/block_table.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class RangeClaims {
 public:
  RangeClaims(const BlockTable& table, std::size_t range_blocks)
      : range_blocks_(range_blocks), claimed_(table.size() / range_blocks + 1) {}

  // Covers the first `blocks` blocks with unclaimed ranges. Requires that no thread is working on a
  // range.
  void reset(std::size_t blocks) {
    blocks_ = blocks;
    for (std::size_t range = 0; range != size(); ++range) claimed_[range].set_exclusive(false);
  }

  std::size_t size() const { return (blocks_ + range_blocks_ - 1) / range_blocks_; }

  bool try_claim(std::size_t range) {
    return !claimed_[range].load(std::memory_order_relaxed) &&
           !claimed_[range].exchange(true, std::memory_order_relaxed);
  }

  // Claims as many ranges as it can, and calls `work(range)` for each. The caller is thread number
  // `part` of `parts`, which decides where it starts.
  template <class Work>
  void work_through(std::size_t part, std::size_t parts, Work work) {
    for (std::size_t step = 0; step != size(); ++step) {
      const std::size_t range = (size() * part / parts + step) % size();
      if (try_claim(range)) work(range);
    }
  }

  template <class Visit>
  void for_each_block(std::size_t range, Visit visit) const {
    const std::size_t end = std::min(blocks_, (range + 1) * range_blocks_);
    for (std::size_t index = range * range_blocks_; index != end; ++index) visit(block_at(index));
  }

 private:
  std::size_t range_blocks_;
  std::size_t blocks_ = 0;
  platform::SideTable<platform::Atomic<bool>> claimed_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
