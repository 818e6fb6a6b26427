// Tracks which pages of the reservation are taken, and finds the lowest free run of a given length.
// Lowest-first keeps the heap dense and its huge pages whole.

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "heap/bitmap.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A half-open range of page indices.
struct PageRun {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }
};

class FreePages {
 public:
  FreePages(std::size_t pages, std::size_t pages_per_block)
      : size_(pages), pages_per_block_(pages_per_block), taken_(pages), busy_blocks_(blocks()) {}

  bool is_free(std::size_t page) const { return !taken_.test(page); }
  // Returns the first taken page of the run, or its end if there is none.
  std::size_t first_taken(PageRun run) const { return taken_.find_set(run.begin, run.end); }

  std::optional<PageRun> find_block();
  std::optional<PageRun> find_run(std::size_t pages);
  void take(PageRun run);
  void give_back(PageRun run);

  // Returns how many free runs were skipped as too short since the last call.
  std::size_t take_search_count() { return std::exchange(runs_passed_, 0); }

  // Requires that no page at or above `frontier` was ever taken.
  void check_invariants(std::size_t frontier) const;

 private:
  std::size_t blocks() const { return size_ / pages_per_block_; }
  PageRun pages_of(std::size_t block) const {
    return {block * pages_per_block_, (block + 1) * pages_per_block_};
  }
  std::size_t first_fit(std::size_t from, std::size_t pages);

  std::size_t size_;
  std::size_t pages_per_block_;
  Bitmap taken_;
  Bitmap busy_blocks_;  // the block-sized parts in which any page is taken
  std::size_t lowest_free_block_ = 0;
  // search_starts_[i] is where the search for i + 1 adjacent free pages begins. No such run starts
  // lower, unless it includes a page at or above lowest_released_. These cursors keep each request
  // from rescanning the same short runs.
  std::array<std::size_t, 128> search_starts_{};
  std::optional<std::size_t> lowest_released_;  // the lowest page freed since the last search
  std::size_t runs_passed_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
