// All the memory that tracing needs beside the marks. It is reserved with the heap, and its pages
// cost nothing until they are used.

#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "collect/crew.h"
#include "collect/mark_stack.h"
#include "collect/weak_cells.h"
#include "collect/work_exchange.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// What a seat keeps from one job of a trace to the next.
struct alignas(64) Desk {
  MarkStack stack;
  WeakCells weak_cells;
};

class TraceScratch {
 public:
  TraceScratch(const Config& config, const BlockTable& table, CrewLock& lock, std::size_t seats)
      : tasks_(config.mark_stack_entries * seats), overflow_(table, lock) {
    if (seats > 1) for_helpers_.emplace(table, lock, seats);
    const std::span<ScanTask> room(tasks_.data(), tasks_.size());
    for (std::size_t seat = 0; seat != seats; ++seat) {
      const std::size_t entries = config.mark_stack_entries;
      desk(static_cast<Seat>(seat)) = {{room.subspan(seat * entries, entries), overflow_}, {}};
    }
  }

  Desk& desk(Seat seat) {
    return seat == Seat::leader ? leaders_desk_ : for_helpers().desks[index_of(seat) - 1];
  }

  // These require a crew with helpers.
  std::span<Desk> helpers_desks() {
    return {for_helpers().desks.data(), for_helpers().desks.size()};
  }
  std::span<Shelf> shelves() {
    return {for_helpers().shelves.data(), for_helpers().shelves.size()};
  }
  // The objects whose trace callbacks wait until the leader is alone.
  SpillSet& deferred_callbacks() { return for_helpers().deferred_callbacks; }
  void defer_callback(Ref object) {
    const CrewLock::Guard guard(deferred_callbacks().lock());
    deferred_callbacks().add(object);
  }

  template <class Visit>
  void for_each_bitmap(Visit visit) const {
    visit(overflow_.bitmap());
    if (for_helpers_) visit(for_helpers_->deferred_callbacks.bitmap());
  }

  // Since the last call. Requires that nothing is left to scan.
  void report_usage(CycleLog& log) {
    const SpillSet::Usage overflow = overflow_.take_usage();
    std::size_t bytes = overflow.scratch_bytes + leaders_desk_.stack.take_scratch_bytes();
    if (for_helpers_) {
      bytes += deferred_callbacks().take_usage().scratch_bytes;
      for (Desk& desk : helpers_desks()) bytes += desk.stack.take_scratch_bytes();
      for (Shelf& shelf : shelves()) bytes += std::exchange(shelf.size, 0) != 0 ? sizeof shelf : 0;
    }
    log.stats.scratch_bytes = std::max(log.stats.scratch_bytes, bytes);
    log.probes[Probe::mark_stack_overflow] += overflow.additions;
  }

 private:
  struct ForHelpers {
    ForHelpers(const BlockTable& table, CrewLock& lock, std::size_t seats)
        : desks(seats - 1), shelves(seats), deferred_callbacks(table, lock) {}

    platform::SideTable<Desk> desks;
    platform::SideTable<Shelf> shelves;
    SpillSet deferred_callbacks;
  };

  ForHelpers& for_helpers() {
    MIDDEN_CHECK(for_helpers_.has_value(), "only a heap that may have helpers shares its work");
    return *for_helpers_;
  }

  platform::SideTable<ScanTask> tasks_;
  SpillSet overflow_;
  Desk leaders_desk_;
  std::optional<ForHelpers> for_helpers_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
