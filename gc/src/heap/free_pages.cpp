#include "heap/free_pages.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {

std::optional<PageRun> FreePages::find_block() {
  lowest_free_block_ = busy_blocks_.find_clear(lowest_free_block_, blocks());
  if (lowest_free_block_ == blocks()) return std::nullopt;
  return pages_of(lowest_free_block_);
}

std::optional<PageRun> FreePages::find_run(std::size_t pages) {
  if (const std::optional<std::size_t> released = std::exchange(lowest_released_, std::nullopt)) {
    for (std::size_t i = 0; i != search_starts_.size(); ++i) {
      search_starts_[i] = std::min(search_starts_[i], *released - std::min(*released, i));
    }
  }
  const std::size_t tracked = std::min(pages, search_starts_.size());
  std::size_t& start = search_starts_[tracked - 1];
  start = first_fit(start, tracked);
  const std::size_t begin = first_fit(start, pages);
  if (begin == size_) return std::nullopt;
  return PageRun{begin, begin + pages};
}

// Returns the start of the first free run that fits, or size_ if there is none.
std::size_t FreePages::first_fit(std::size_t from, std::size_t pages) {
  for (std::size_t begin = taken_.find_clear(from, size_); begin + pages <= size_; ++runs_passed_) {
    const std::size_t obstacle = taken_.find_set(begin, begin + pages);
    if (obstacle == begin + pages) return begin;
    begin = taken_.find_clear(obstacle, size_);
  }
  return size_;
}

void FreePages::take(PageRun run) {
  taken_.set(run.begin, run.end);
  busy_blocks_.set(run.begin / pages_per_block_, (run.end - 1) / pages_per_block_ + 1);
}

void FreePages::give_back(PageRun run) {
  taken_.clear(run.begin, run.end);
  lowest_released_ = std::min(lowest_released_.value_or(run.begin), run.begin);
  const std::size_t first = run.begin / pages_per_block_;
  const std::size_t last = (run.end - 1) / pages_per_block_;
  busy_blocks_.clear(first, last + 1);
  // The blocks at the run's two ends may still hold part of another large object.
  for (const std::size_t block : {first, last}) {
    if (first_taken(pages_of(block)) != pages_of(block).end) busy_blocks_.set(block);
  }
  lowest_free_block_ = std::min(lowest_free_block_, first);
}

void FreePages::check_invariants(std::size_t frontier) const {
  for (std::size_t block = 0; pages_of(block).begin < frontier; ++block) {
    const bool busy = first_taken(pages_of(block)) != pages_of(block).end;
    MIDDEN_CHECK(busy == busy_blocks_.test(block),
                 "a block is busy while any of its pages is taken");
    MIDDEN_CHECK(busy || block >= lowest_free_block_, "a search skips no free block");
  }
  const std::size_t limit =
      std::min({lowest_released_.value_or(size_), frontier + search_starts_.size(), size_});
  for (std::size_t begin = taken_.find_clear(0, limit); begin != limit;) {
    const std::size_t pages = taken_.find_set(begin, limit) - begin;
    for (std::size_t i = 0; i != std::min(pages, search_starts_.size()); ++i) {
      MIDDEN_CHECK(search_starts_[i] <= begin, "a search skips no run that would fit");
    }
    begin = taken_.find_clear(begin + pages, limit);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
