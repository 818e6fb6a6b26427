// Hands out blocks within the heap limit, and returns free blocks to the OS.
//
// A *span* is one or more adjacent blocks that were acquired together. A block is *backed* while
// its memory is committed. To back a block is to commit it, and to unback it is to decommit it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "heap/bitmap.h"
#include "heap/block_table.h"
#include "heap/shared_probes.h"
#include "midden/config.h"
#include "platform/pages.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Whether a request may use the last blocks under the heap limit. Those are reserved for
// compaction, which frees more blocks than it takes.
enum class Reserve : std::uint8_t { spare, use };

struct BlockRequest {
  BlockKind kind;
  Generation generation;
  std::size_t blocks = 1;
  Reserve reserve = Reserve::spare;
};

struct Span {
  BlockId first;
  std::size_t stale_bytes;  // the prefix that may hold old data; the rest is fresh and zero
};

// Holds released blocks for a while before they become free. The Quarantine implements this.
class Custodian {
 public:
  // Takes a released run. The custodian must eventually pass each block to BlockPool::make_free.
  // Before the next trim, it must have either done that or unbacked the block.
  virtual void take(BlockRun run) = 0;
  // Frees every block held, or returns false if there is none. The pool calls this when a request
  // is within the heap limit but no free run fits it.
  virtual bool give_back_all() = 0;

 protected:
  ~Custodian() = default;
};

// Requires the allocation lock, or a pause and the WorkerLock.
//
// The pool hands out the lowest free blocks first and decommits the highest first. That keeps the
// heap dense and its huge pages whole.
class BlockPool {
 public:
  BlockPool(const Config& config, SharedProbes& probes);

  BlockTable& table() { return table_; }
  const BlockTable& table() const { return table_; }

  std::optional<Span> acquire(const BlockRequest& request);
  void release(BlockId first);

  // Registers a side bitmap, so that its pages are returned to the OS along with the blocks that
  // they cover. The bitmap must have one bit for each word of the heap, and none set for a free
  // block.
  void add_bitmap(void* words) { bitmaps_.at(bitmap_count_++) = static_cast<std::byte*>(words); }

  void set_custodian(Custodian* custodian) { custodian_ = custodian; }
  // make_free and unback take blocks that have been released. unback also requires backed blocks.
  void make_free(BlockRun run);
  void unback(BlockRun run);

  // Decommits free blocks until at most `keep_bytes` of them are backed, and returns the bytes
  // decommitted. One call covers only the highest range of `range_blocks` that has such blocks.
  // Ranges are aligned, because a huge page that is decommitted in parts comes back as small pages.
  std::size_t trim(std::size_t keep_bytes, std::size_t range_blocks = SIZE_MAX);

  // Commits up to `max_blocks` of the lowest unbacked blocks, and leaves them free. Returns nullopt
  // at the heap limit, or if the OS refuses. Requires that there is no custodian.
  std::optional<BlockRun> back_ahead(std::size_t max_blocks);
  // Faults in the pages of backed blocks. Needs no lock, but no thread may unback them meanwhile.
  void fault_in(BlockRun run) const;

  std::size_t room_blocks(Reserve reserve) const { return room_beside(used_count_, reserve); }
  std::size_t capacity_bytes() const { return (limit_ - reserve_) * table_.block_bytes(); }
  std::size_t used_bytes() const { return used_count_ * table_.block_bytes(); }
  std::size_t backed_bytes() const { return backed_count_ * table_.block_bytes(); }

  // Returns the index just past the highest block that was ever backed.
  std::size_t frontier() const { return frontier_; }

  // Returns how many free runs were skipped as too short since the last call.
  std::size_t take_search_count() { return std::exchange(runs_passed_, 0); }

  // Visits the first block of each span in use, in address order. `visit` may release it.
  template <class Visit>
  void for_each_span(Visit visit) const {
    for (std::size_t index = used_.find_set(0, frontier_); index != frontier_;) {
      const std::size_t next = index + table_[block_at(index)].span_blocks;
      visit(block_at(index));
      index = used_.find_set(next, frontier_);
    }
  }

  void check_invariants() const;

 private:
  void check_search_starts() const;
  std::size_t room_beside(std::size_t blocks, Reserve reserve) const;
  std::optional<std::size_t> find_free_run(std::size_t blocks);
  std::size_t first_fit(std::size_t from, std::size_t blocks);
  bool back(std::size_t begin, std::size_t end);
  std::size_t end_of_backed(std::size_t begin, std::size_t end) const;
  void discard_bitmaps(std::size_t begin, std::size_t end) const;
  bool is_returnable(std::size_t index) const { return backed_.test(index) && !taken_.test(index); }

  SharedProbes& probes_;
  // Counts and indices are in blocks.
  std::size_t limit_;
  std::size_t reserve_;
  platform::Reservation memory_;
  BlockTable table_;
  Bitmap used_;
  Bitmap taken_;   // blocks that are in use or held by the custodian
  Bitmap backed_;  // includes all of used_
  std::array<std::byte*, 6> bitmaps_{};
  std::size_t bitmap_count_ = 0;
  Custodian* custodian_ = nullptr;
  std::size_t used_count_ = 0;
  std::size_t backed_count_ = 0;
  // search_starts_[i] is where the search for i + 1 adjacent free blocks begins. No such run starts
  // lower, unless it includes a block at or above lowest_released_. These cursors keep each request
  // from rescanning the same short runs.
  std::array<std::size_t, 32> search_starts_{};
  std::optional<std::size_t> lowest_released_;  // the lowest block freed since the last search
  std::size_t runs_passed_ = 0;
  std::size_t lowest_unbacked_ = 0;
  std::size_t trim_ceiling_ = 0;  // no block at or above this index is both free and backed
  std::size_t frontier_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
