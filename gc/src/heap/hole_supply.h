// Supplies HoleAllocators with old blocks of one kind: swept blocks that have holes, and fresh
// blocks. The allocator that takes a block has exclusive use of it, including its marks and
// metadata.

#pragma once

#include <cstddef>
#include <optional>

#include "heap/block_pool.h"
#include "heap/worker_lock.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class HoleSupply {
 public:
  HoleSupply(BlockKind kind, BlockPool& pool, WorkerLock& lock)
      : kind_(kind), pool_(pool), table_(pool.table()), lock_(lock) {}

  BlockTable& table() const { return table_; }

  // Adds a swept block to the supply, unless it has too little free space to be worth searching.
  void offer(BlockId id) {
    const std::size_t free_bytes = free_bytes_of(id);
    if (free_bytes < table_.block_bytes() / min_free_fraction) return;
    const WorkerLock::Guard guard(lock_);
    offered_.push(table_, id);
    offered_bytes_ += free_bytes;
  }

  std::optional<BlockId> take_offered() {
    const WorkerLock::Guard guard(lock_);
    const std::optional<BlockId> id = offered_.pop(table_);
    if (id) offered_bytes_ -= free_bytes_of(*id);
    return id;
  }

  std::optional<BlockId> take_fresh() {
    const WorkerLock::Guard guard(lock_);
    const std::optional<Span> span = pool_.acquire({kind_, Generation::old});
    return span ? std::optional(span->first) : std::nullopt;
  }

  // offered_bytes and forget_offered require that no helper is working.
  std::size_t offered_bytes() const { return offered_bytes_; }
  void forget_offered() {
    offered_ = {};
    offered_bytes_ = 0;
  }

  bool may_fill(BlockId id) const {
    return table_[id].kind == kind_ && table_.generation_of(id) == Generation::old &&
           !table_[id].unmarked;
  }
  bool offers(BlockId id) const { return offered_.contains(table_, id); }

  void check_invariants() const {
    std::size_t bytes = 0;
    offered_.for_each(table_, [&](BlockId id) {
      bytes += free_bytes_of(id);
      MIDDEN_CHECK(may_fill(id) && bytes <= offered_bytes_, "swept blocks are offered, once each");
    });
    MIDDEN_CHECK(bytes == offered_bytes_, "nothing fills a block while it is offered");
  }

 private:
  // A block is offered only if at least 1/min_free_fraction of it is free.
  static constexpr std::size_t min_free_fraction = 16;

  std::size_t free_bytes_of(BlockId id) const {
    return table_.block_bytes() - table_[id].occupied_bytes;
  }

  BlockKind kind_;
  BlockPool& pool_;
  BlockTable& table_;
  WorkerLock& lock_;
  BlockList offered_;
  std::size_t offered_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
