// Where one thread copies young survivors to: one region for each age, and the old generation.

#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "collect/cycle_log.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class SurvivorSpaces {
 public:
  SurvivorSpaces(Spaces& spaces, HoleAllocator& tenured, std::size_t tenuring_age)
      : spaces_(spaces), tenured_(tenured), tenuring_age_(tenuring_age) {}

  bool tenures(std::size_t age) const { return age >= tenuring_age_; }

  // For an object that is surviving its cycle number `age`. Zero if there is no room.
  MIDDEN_INLINE Address allocate(std::size_t age, std::size_t bytes) {
    if (tenures(age)) return tenured_.allocate(bytes);
    BumpRegion& region = regions_[age];
    if (!region.fits(bytes) && !refill(age)) return 0;
    return region.take(bytes);
  }

  void close_all(CycleLog& log) {
    for (const BumpRegion& region : regions_) close(region);
    const HoleAllocator::Effort effort = tenured_.take_effort();
    log.stats.work.blocks += effort.blocks_searched;
    log.probes[Probe::hole_reused] += effort.holes_reused;
    log.probes[Probe::hole_bypassed] += effort.holes_bypassed;
  }

 private:
  [[gnu::noinline]] bool refill(std::size_t age) {
    const BumpRegion fresh = spaces_.open_young_block(age);
    if (fresh.limit == 0) return false;
    close(std::exchange(regions_[age], fresh));
    return true;
  }

  void close(const BumpRegion& region) {
    if (region.limit != 0)
      spaces_.close_young_block(region.limit - spaces_.table.block_bytes(), region);
  }

  Spaces& spaces_;
  HoleAllocator& tenured_;
  std::size_t tenuring_age_;
  std::array<BumpRegion, Config::max_tenuring_age> regions_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
