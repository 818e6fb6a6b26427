// Implements MIDDEN_ZEAL, which forces collections at allocations and polls. Each allocation or
// poll is a numbered *point*.
//
// Every random choice depends only on the seed and the point's number. So a run with one mutator is
// repeatable, and a replay of only some points makes the same choices at those points.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "collect/listener.h"
#include "heap/shared_probes.h"
#include "settings.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

inline constexpr std::uint64_t max_zeal = std::uint64_t{1} << 60U;

enum class ZealPoint : std::uint64_t {};

// Any thread may call a Zeal's functions.
class Zeal final : public Listener {
 public:
  Zeal(const Settings& settings, SharedProbes& probes);

  void on_safepoint(MutatorState& mutator, std::size_t bytes) override;
  void after_cycle(const CycleStats& cycle) override;

  // Returns the last point at which a collection was due, or zero. Safe in a signal handler.
  std::uint64_t last_due_point() const { return last_due_point_.load(std::memory_order_relaxed); }

 private:
  enum class Choice : std::uint8_t { gap, extent, kind, promotion };

  // Counts a point, and returns its number if a collection is due. A collection that cannot run
  // stays due at later points, unless the points come from MIDDEN_ZEAL_AT.
  std::optional<ZealPoint> arrive(std::size_t bytes);
  // Returns nullopt after collecting. Otherwise returns the probe that says what prevented it.
  std::optional<Probe> force_collection(MutatorState& mutator, ZealPoint point);
  bool promote_in_place(MutatorState& mutator, ZealPoint point);
  Collection kind_at(ZealPoint point) const;
  // Schedules the next collection. Call this inside the pause that ran the one for `point`.
  void served(ZealPoint point);
  void stall(std::uint64_t point) const;
  std::uint64_t draw(ZealPoint point, Choice choice) const;
  std::uint64_t gap_after(ZealPoint point) const;

  const Config& config_;
  const Instruments& instruments_;
  SharedProbes& probes_;
  const std::uint64_t stall_ns_;  // the CPU time to burn at each point
  std::atomic<std::uint64_t> points_ = 0;
  std::atomic<std::uint64_t> spent_ = 0;  // like due_at_, in points or bytes (zeal_unit)
  std::atomic<std::uint64_t> due_at_;
  std::atomic<std::uint64_t> last_due_point_ = 0;
  std::atomic<std::size_t> live_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
