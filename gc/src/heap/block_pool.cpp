#include "heap/block_pool.h"

#include <algorithm>
#include <bit>
#include <span>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Spare address space lets a large object find a run of blocks in a fragmented heap.
constexpr std::size_t reservation_per_limit = 2;

std::size_t reserved_bytes(const Config& config) {
  const Instruments& instruments = config.instruments;
  const std::size_t quarantine_bytes =
      instruments.protect_fromspace ? instruments.quarantine_bytes : 0;
  const std::size_t blocks =
      reservation_per_limit * (config.heap_limit_bytes / config.block_bytes) +
      quarantine_bytes / config.block_bytes;
  return blocks * config.block_bytes;
}

}  // namespace

BlockPool::BlockPool(const Config& config, SharedProbes& probes)
    : probes_(probes),
      limit_(config.heap_limit_bytes / config.block_bytes),
      reserve_(config.compaction
                   ? std::max<std::size_t>(1, limit_ * config.compaction_reserve_percent / 100)
                   : 0),
      memory_(reserved_bytes(config), config.instruments.protect_fromspace
                                          ? platform::Use::protected_heap
                                          : platform::Use::heap),
      table_(HeapGeometry{
          .base = address_of(memory_.start()),
          .reserved_bytes = reserved_bytes(config),
          .block_shift = static_cast<std::size_t>(std::countr_zero(config.block_bytes)),
          .encoding = config.references}),
      used_(table_.size()),
      taken_(table_.size()),
      backed_(table_.size()) {}

std::size_t BlockPool::room_beside(std::size_t blocks, Reserve reserve) const {
  const std::size_t allowed = reserve == Reserve::use ? limit_ : limit_ - reserve_;
  return allowed - std::min(allowed, blocks);
}

std::optional<Span> BlockPool::acquire(const BlockRequest& request) {
  if (request.blocks > room_blocks(request.reserve)) return std::nullopt;
  std::optional<std::size_t> begin = find_free_run(request.blocks);
  if (!begin && custodian_ != nullptr && custodian_->give_back_all()) {
    begin = find_free_run(request.blocks);
  }
  if (!begin) return std::nullopt;
  const std::size_t end = *begin + request.blocks;
  const std::size_t stale_blocks = end_of_backed(*begin, end) - *begin;
  if (!back(*begin, end)) return std::nullopt;

  used_.set(*begin, end);
  taken_.set(*begin, end);
  used_count_ += request.blocks;
  frontier_ = std::max(frontier_, end);
  const BlockId first = block_at(*begin);
  table_[first].kind = request.kind;
  table_[first].span_blocks = static_cast<std::uint32_t>(request.blocks);
  table_.set_generation(first, request.generation);
  return Span{first, stale_blocks * table_.block_bytes()};
}

void BlockPool::release(BlockId first) {
  const std::size_t begin = index_of(first);
  const std::size_t end = begin + table_[first].span_blocks;
  MIDDEN_ASSERT(used_.test(begin) && begin != end, "only a span in use is released");
  table_.set_generation(first, Generation::free);
  table_[first] = {};
  used_.clear(begin, end);
  used_count_ -= end - begin;
  const BlockRun run{first, end - begin};
  if (custodian_ != nullptr) return custodian_->take(run);
  make_free(run);
}

void BlockPool::make_free(BlockRun run) {
  const std::size_t begin = index_of(run.first);
  const std::size_t end = begin + run.blocks;
  platform::poison(table_.start_of(run.first), table_.range_of(run).bytes());
  taken_.clear(begin, end);
  lowest_released_ = std::min(lowest_released_.value_or(begin), begin);
  trim_ceiling_ = std::max(trim_ceiling_, end);
}

void BlockPool::unback(BlockRun run) {
  const std::size_t begin = index_of(run.first);
  backed_.clear(begin, begin + run.blocks);
  backed_count_ -= run.blocks;
  lowest_unbacked_ = std::min(lowest_unbacked_, begin);
  memory_.decommit(begin * table_.block_bytes(), run.blocks * table_.block_bytes());
  if (custodian_ == nullptr) discard_bitmaps(begin, begin + run.blocks);
}

// Returns the side bitmaps' pages for these blocks to the OS. One page covers several blocks, so
// the range is first widened over any neighbours that are already unbacked.
void BlockPool::discard_bitmaps(std::size_t begin, std::size_t end) const {
  const std::size_t bytes_per_block = table_.block_bytes() / bits_per_word;
  const std::size_t blocks_per_page = platform::page_bytes() / bytes_per_block;
  while (blocks_per_page != 0 && begin % blocks_per_page != 0 && !backed_.test(begin - 1)) --begin;
  while (blocks_per_page != 0 && end % blocks_per_page != 0 && end != table_.size() &&
         !backed_.test(end))
    ++end;
  for (std::byte* const bitmap : std::span(bitmaps_).first(bitmap_count_))
    platform::discard_pages(bitmap + begin * bytes_per_block, (end - begin) * bytes_per_block);
}

std::size_t BlockPool::trim(std::size_t keep_bytes, std::size_t range_blocks) {
  const std::size_t block_bytes = table_.block_bytes();
  const std::size_t target = used_count_ + keep_bytes / block_bytes;
  const std::size_t before = backed_count_;
  if (before <= target) return 0;
  while (!is_returnable(trim_ceiling_ - 1)) --trim_ceiling_;
  const std::size_t floor = (trim_ceiling_ - 1) / range_blocks * range_blocks;
  while (backed_count_ > target && trim_ceiling_ != floor) {
    const std::size_t end = trim_ceiling_;
    while (backed_count_ - (end - trim_ceiling_) > target && trim_ceiling_ != floor &&
           is_returnable(trim_ceiling_ - 1)) {
      --trim_ceiling_;
    }
    unback({block_at(trim_ceiling_), end - trim_ceiling_});
    while (trim_ceiling_ != floor && !is_returnable(trim_ceiling_ - 1)) --trim_ceiling_;
  }
  return (before - backed_count_) * block_bytes;
}

std::optional<BlockRun> BlockPool::back_ahead(std::size_t max_blocks) {
  MIDDEN_ASSERT(custodian_ == nullptr, "every block that is not backed is free");
  const std::size_t blocks = std::min(max_blocks, room_beside(backed_count_, Reserve::spare));
  const std::size_t begin = lowest_unbacked_;
  const std::size_t end = backed_.find_set(begin, begin + blocks);
  if (begin == end || !back(begin, end)) return std::nullopt;
  frontier_ = std::max(frontier_, end);
  trim_ceiling_ = std::max(trim_ceiling_, end);
  return BlockRun{block_at(begin), end - begin};
}

void BlockPool::fault_in(BlockRun run) const {
  memory_.fault_in(index_of(run.first) * table_.block_bytes(), run.blocks * table_.block_bytes());
}

std::optional<std::size_t> BlockPool::find_free_run(std::size_t blocks) {
  if (const std::optional<std::size_t> released = std::exchange(lowest_released_, std::nullopt)) {
    for (std::size_t i = 0; i != search_starts_.size(); ++i) {
      search_starts_[i] = std::min(search_starts_[i], *released - std::min(*released, i));
    }
  }
  const std::size_t tracked = std::min(blocks, search_starts_.size());
  std::size_t& start = search_starts_[tracked - 1];
  start = first_fit(start, tracked);
  const std::size_t begin = first_fit(start, blocks);
  return begin != table_.size() ? std::optional(begin) : std::nullopt;
}

// Returns the start of the first free run that fits, or the table's size if there is none.
std::size_t BlockPool::first_fit(std::size_t from, std::size_t blocks) {
  for (std::size_t begin = taken_.find_clear(from, table_.size()); begin + blocks <= table_.size();
       ++runs_passed_) {
    const std::size_t obstacle = taken_.find_set(begin, begin + blocks);
    if (obstacle == begin + blocks) return begin;
    begin = taken_.find_clear(obstacle, table_.size());
  }
  return table_.size();
}

bool BlockPool::back(std::size_t begin, std::size_t end) {
  const std::size_t missing = (end - begin) - backed_.count(begin, end);
  if (missing == 0) return true;
  const std::size_t bytes = (end - begin) * table_.block_bytes();
  if (!memory_.commit(begin * table_.block_bytes(), bytes, platform::Resource::pages)) {
    probes_.hit(Probe::page_mapping_failed);
    return false;
  }
  platform::poison(table_.start_of(block_at(begin)), bytes);
  backed_.set(begin, end);
  backed_count_ += missing;
  lowest_unbacked_ = backed_.find_clear(lowest_unbacked_, table_.size());
  memory_.warm_below(lowest_unbacked_ * table_.block_bytes());
  return true;
}

// Returns the index just past the range's last backed block, or `begin` if it has none.
std::size_t BlockPool::end_of_backed(std::size_t begin, std::size_t end) const {
  while (end != begin && !backed_.test(end - 1)) --end;
  return end;
}

void BlockPool::check_invariants() const {
  MIDDEN_CHECK(used_.count(0, frontier_) == used_count_ && used_count_ <= limit_,
               "the count of used blocks is right, and within the limit");
  MIDDEN_CHECK(backed_.count(0, frontier_) == backed_count_, "the count of backed blocks is right");
  for (std::size_t index = 0; index != frontier_; ++index) {
    const bool used = used_.test(index);
    const bool backed = backed_.test(index);
    MIDDEN_CHECK(used == (table_.generation_of(block_at(index)) != Generation::free),
                 "a block has a generation while it is used");
    MIDDEN_CHECK(used ? taken_.test(index) : custodian_ != nullptr || !taken_.test(index),
                 "a block is taken while it is used, or with the custodian");
    MIDDEN_CHECK(backed ? memory_.is_accessible_below((index + 1) * table_.block_bytes()) : !used,
                 "a used block is backed, and a backed one committed");
    MIDDEN_CHECK(backed || index >= lowest_unbacked_, "no block is unbacked below the lowest");
    MIDDEN_CHECK(index < trim_ceiling_ || !is_returnable(index),
                 "a trim can find every spare block");
  }
  check_search_starts();
}

void BlockPool::check_search_starts() const {
  const std::size_t limit =
      std::min(lowest_released_.value_or(table_.size()), frontier_ + search_starts_.size());
  for (std::size_t begin = taken_.find_clear(0, limit); begin != limit;) {
    const std::size_t blocks = taken_.find_set(begin, limit) - begin;
    for (std::size_t i = 0; i != std::min(blocks, search_starts_.size()); ++i) {
      MIDDEN_CHECK(search_starts_[i] <= begin, "a search skips no run that would fit");
    }
    begin = taken_.find_clear(begin + blocks, limit);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
