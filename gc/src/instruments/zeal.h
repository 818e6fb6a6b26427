// MIDDEN_ZEAL: forces collections at allocations and polls, which it calls points.
//
// Each draw follows from the seed and the point's number. So a run with one mutator repeats, and a
// list of some of its points gets the same draws as the whole run did there.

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

// Any thread may call it.
class Zeal final : public Listener {
 public:
  Zeal(const Settings& settings, SharedProbes& probes);

  void on_safepoint(MutatorState& mutator, std::size_t bytes) override;
  void after_cycle(const CycleStats& cycle) override;

  // Zero before the first. Safe in a signal handler.
  std::uint64_t last_due_point() const { return last_due_point_.load(std::memory_order_relaxed); }

 private:
  enum class Choice : std::uint8_t { gap, extent, kind, promotion };

  // Counts a point, and returns its number if it should collect. A collection that is not served
  // stays due, unless the points were listed.
  std::optional<ZealPoint> arrive(std::size_t bytes);
  // Returns the probe of whatever kept it from collecting, if something did.
  std::optional<Probe> force_collection(MutatorState& mutator, ZealPoint point);
  bool promote_in_place(MutatorState& mutator, ZealPoint point);
  Collection kind_at(ZealPoint point) const;
  // Inside the pause that served the point.
  void served(ZealPoint point);
  void stall(std::uint64_t point) const;
  std::uint64_t draw(ZealPoint point, Choice choice) const;
  std::uint64_t gap_after(ZealPoint point) const;

  const Config& config_;
  const Instruments& instruments_;
  SharedProbes& probes_;
  const std::uint64_t stall_ns_;  // for each point
  std::atomic<std::uint64_t> points_ = 0;
  std::atomic<std::uint64_t> spent_ = 0;  // in the instruments' unit, as is the next
  std::atomic<std::uint64_t> due_at_;
  std::atomic<std::uint64_t> last_due_point_ = 0;
  std::atomic<std::size_t> live_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
