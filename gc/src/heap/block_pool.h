// Hands out blocks under the heap limit, and gives free ones back to the OS.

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

// The last blocks under the limit are kept for compaction, which frees more than it takes.
enum class Reserve : std::uint8_t { spare, use };

struct BlockRequest {
  BlockKind kind;
  Generation generation;
  std::size_t blocks = 1;
  Reserve reserve = Reserve::spare;
};

struct Span {
  BlockId first;
  std::size_t stale_bytes;  // from its start; the rest is fresh from the OS, and so zero
};

// Stands between a block's release and its being free.
class Custodian {
 public:
  // It must hand each block to BlockPool::make_free in the end, and before the next trim either do
  // that or unback it.
  virtual void take(BlockRun run) = 0;
  // There is room under the limit, but no address for it. False if it has nothing to give.
  virtual bool give_back_all() = 0;

 protected:
  ~Custodian() = default;
};

// Requires the allocator's lock, or a pause and the WorkerLock. The lowest free blocks go out first
// and the highest go back first, which keeps the heap dense and its huge pages whole.
class BlockPool {
 public:
  BlockPool(const Config& config, SharedProbes& probes);

  BlockTable& table() { return table_; }
  const BlockTable& table() const { return table_; }

  std::optional<Span> acquire(const BlockRequest& request);
  void release(BlockId first);

  // It has a bit for each word of the heap, and none set for a free block. Its pages go back to the
  // OS with their blocks.
  void add_bitmap(void* words) { bitmaps_.at(bitmap_count_++) = static_cast<std::byte*>(words); }

  void set_custodian(Custodian* custodian) { custodian_ = custodian; }
  // For released blocks. Only backed ones may be unbacked.
  void make_free(BlockRun run);
  void unback(BlockRun run);

  // Returns free blocks to the OS until at most `keep_bytes` of them are backed, but only from the
  // highest range of `range_blocks` that has any. Says how many bytes it returned. Ranges are
  // aligned, because a huge page that is returned in parts comes back as small ones.
  std::size_t trim(std::size_t keep_bytes, std::size_t range_blocks = SIZE_MAX);

  // Backs up to so many of the lowest blocks that are not, and leaves them free. Nothing at the
  // heap limit, or if the OS refuses. Requires that there is no custodian.
  std::optional<BlockRun> back_ahead(std::size_t max_blocks);
  // For backed blocks, which no thread may unback meanwhile. Needs no lock.
  void fault_in(BlockRun run) const;

  std::size_t room_blocks(Reserve reserve) const { return room_beside(used_count_, reserve); }
  std::size_t capacity_bytes() const { return (limit_ - reserve_) * table_.block_bytes(); }
  std::size_t used_bytes() const { return used_count_ * table_.block_bytes(); }
  std::size_t backed_bytes() const { return backed_count_ * table_.block_bytes(); }

  // No block from this index on was ever backed.
  std::size_t frontier() const { return frontier_; }

  // How many runs of free blocks were passed over as too short, since the last call.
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
  Bitmap taken_;   // not free: used, or with the custodian
  Bitmap backed_;  // includes all of used_
  std::array<std::byte*, 6> bitmaps_{};
  std::size_t bitmap_count_ = 0;
  Custodian* custodian_ = nullptr;
  std::size_t used_count_ = 0;
  std::size_t backed_count_ = 0;
  // No run of i + 1 free blocks starts below search_starts_[i], unless it includes a block at or
  // above lowest_released_. So a short run is passed once, not by each request that it cannot
  // serve.
  std::array<std::size_t, 32> search_starts_{};
  std::optional<std::size_t> lowest_released_;  // since the last search
  std::size_t runs_passed_ = 0;
  std::size_t lowest_unbacked_ = 0;
  std::size_t trim_ceiling_ = 0;  // no block from it on is both free and backed
  std::size_t frontier_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
