// The objects that one worker has reached but not yet scanned.
//
// The stack has a fixed size. Objects that do not fit are spilled to a SpillSet, so overflow
// allocates nothing and never causes an object to be scanned twice.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "collect/spill_set.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// One unit of scanning: a whole object, or a range of the pieces into which a long array is cut.
struct ScanTask {
  Ref object;
  std::uint32_t first_piece = 0;
  std::uint32_t end_piece = 0;

  bool is_whole() const { return first_piece == 0; }
  std::uint32_t pieces() const { return end_piece - first_piece; }
};

// A worker shares work only if its stack has this many tasks. Tracing a linked list keeps just one
// or two on the stack, and sharing those would only bounce them between cores.
inline constexpr std::size_t least_tasks_to_offer = 8;

class MarkStack {
 public:
  MarkStack() = default;
  MarkStack(std::span<ScanTask> room, SpillSet& overflow) : tasks_(room), overflow_(&overflow) {}

  // A task for array pieces cannot be spilled. Push one only straight after a pop, or onto an empty
  // stack, so that it is sure to fit.
  void push(ScanTask task) {
    if (size_ == high_water_) [[unlikely]] {
      if (high_water_ == tasks_.size()) return spill(task);
      ++high_water_;
    }
    tasks_[size_++] = task;
  }

  std::size_t size() const { return size_; }
  bool is_empty() const { return size_ == 0; }
  bool is_half_full() const { return 2 * size_ > tasks_.size(); }
  ScanTask pop() { return tasks_[--size_]; }

  // Refills the stack with objects that any worker spilled. Returns false if there are none.
  // Requires an empty stack.
  bool unspill() {
    const WorkerLock::Guard guard(overflow_->lock());
    while (size_ <= spill_batch()) {
      const std::optional<Ref> object = overflow_->take();
      if (!object) break;
      push({*object});
    }
    return !is_empty();
  }

  bool can_spare(std::size_t least_tasks) const {
    return size_ >= least_tasks || array_to_split() != nullptr;
  }

  // Moves about half of the work into `room`, and returns the number of tasks moved. They come from
  // the bottom of the stack, where the biggest tasks tend to be. Requires can_spare(2).
  std::size_t spare(std::span<ScanTask> room) {
    if (ScanTask* const array = array_to_split()) {
      const std::uint32_t middle = array->first_piece + array->pieces() / 2;
      room[0] = {array->object, middle, std::exchange(array->end_piece, middle)};
      return 1;
    }
    const std::size_t count = std::min(size_ / 2, room.size());
    size_ -= count;
    std::ranges::copy(tasks_.first(count), room.begin());
    std::ranges::copy(tasks_.subspan(size_, count), tasks_.begin());
    return count;
  }

  // Returns the stack's peak size in bytes since the last call.
  std::size_t take_scratch_bytes() {
    MIDDEN_ASSERT(is_empty(), "a trace ends with nothing left to scan");
    return std::exchange(high_water_, 0) * sizeof(ScanTask);
  }

 private:
  // Returns an array task that can be split, or null. Only the bottom few tasks are searched,
  // because a deeper stack has enough tasks to share without splitting.
  ScanTask* array_to_split() const {
    const std::span bottom = tasks_.first(std::min(size_, least_tasks_to_offer));
    const auto array =
        std::ranges::find_if(bottom, [](ScanTask task) { return task.pieces() > 1; });
    return array != bottom.end() ? &*array : nullptr;
  }

  [[gnu::noinline]] void spill(ScanTask task) {
    MIDDEN_ASSERT(task.is_whole(), "only whole objects are spilled");
    const WorkerLock::Guard guard(overflow_->lock());
    overflow_->add(task.object);
    for (std::size_t left = spill_batch(); left != 0 && tasks_[size_ - 1].is_whole(); --left) {
      overflow_->add(pop().object);
    }
  }

  // Returns how many extra objects each spill or refill moves, to amortize the cost of the lock.
  std::size_t spill_batch() const { return std::min<std::size_t>(tasks_.size() / 4, 255); }

  std::span<ScanTask> tasks_;
  std::size_t size_ = 0;
  std::size_t high_water_ = 0;
  SpillSet* overflow_ = nullptr;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
