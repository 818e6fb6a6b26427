// Zeal's schedule: at which allocations and polls to collect, and how. mutator/safepoint.cpp acts
// on it.
//
// Each draw follows from the seed and the point's number. So a run with one mutator repeats, and a
// list of some of its points gets the same draws as the whole run did there.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/config.h"
#include "midden/stats.h"
#include "policy/pacer.h"
#include "settings.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

inline constexpr std::uint64_t max_zeal = std::uint64_t{1} << 60U;

enum class ZealPoint : std::uint64_t {};

// Any thread may call it.
class Zeal {
 public:
  explicit Zeal(const Settings& settings);

  // Counts an allocation of this size, or with zero a poll. Gives its number if it should collect.
  // A collection that is not served stays due, unless the points were listed.
  std::optional<ZealPoint> arrive(std::size_t bytes);
  Collection kind_at(ZealPoint point) const;
  // What a minor should do first, at a point whose kind is Collection::compacting.
  Rehearsal rehearsal_at(ZealPoint point) const;

  // Inside the pause that served the point.
  void served(ZealPoint point);
  // Inside the pause of every major.
  void note_live_bytes(std::size_t bytes) { live_bytes_.store(bytes, std::memory_order_relaxed); }

  // Zero before the first. Safe in a signal handler.
  std::uint64_t last_due_point() const { return last_due_point_.load(std::memory_order_relaxed); }

 private:
  enum class Choice : std::uint8_t { gap, extent, kind, rehearsal };

  void stall(std::uint64_t point) const;
  std::uint64_t draw(ZealPoint point, Choice choice) const;
  std::uint64_t gap_after(ZealPoint point) const;

  const Instruments& instruments_;
  const std::uint64_t stall_ns_;  // for each point
  std::atomic<std::uint64_t> points_ = 0;
  std::atomic<std::uint64_t> spent_ = 0;  // in the instruments' unit, as is the next
  std::atomic<std::uint64_t> due_at_;
  std::atomic<std::uint64_t> last_due_point_ = 0;
  std::atomic<std::size_t> live_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
