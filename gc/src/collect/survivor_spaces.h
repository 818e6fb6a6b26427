// One worker's to-space for young survivors: a young block for each age, and the old generation.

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

  // tenure and keep_young return zero if there is no room.
  MIDDEN_INLINE Address tenure(std::size_t bytes) {
    return hole_.fits(bytes) ? hole_.take(bytes) : allocate_old(bytes);
  }
  // `age` is the number of minors that the object has survived, including this one.
  MIDDEN_INLINE Address keep_young(std::size_t age, std::size_t bytes) {
    return regions_[age].fits(bytes) ? regions_[age].take(bytes) : allocate_young(age, bytes);
  }

  // Tenures an object for which keep_young found no block. The old generation may still have holes.
  [[gnu::noinline]] Address tenure_early(std::size_t bytes, CycleLog& log) {
    const Address start = tenure(bytes);
    if (start != 0) ++log.probes[Probe::tenured_early];
    return start;
  }

  void close_all(CycleLog& log) {
    return_hole();
    for (const BumpRegion& region : regions_) close(region);
    const HoleAllocator::Effort effort = tenured_.take_effort();
    log.stats.work.blocks += effort.blocks_searched;
    log.probes[Probe::hole_reused] += effort.holes_reused;
    log.probes[Probe::hole_bypassed] += effort.holes_bypassed;
  }

 private:
  [[gnu::noinline]] Address allocate_old(std::size_t bytes) {
    if (tenured_.lend_next_hole(hole_, bytes)) return hole_.take(bytes);
    return_hole();
    const Address start = tenured_.allocate(bytes);
    hole_ = tenured_.lend_hole();
    return start;
  }

  void return_hole() {
    if (hole_.limit != 0) tenured_.take_back(std::exchange(hole_, {}));
  }

  [[gnu::noinline]] Address allocate_young(std::size_t age, std::size_t bytes) {
    const BumpRegion fresh = spaces_.open_young_block(age);
    if (fresh.limit == 0) return 0;
    close(std::exchange(regions_[age], fresh));
    return regions_[age].take(bytes);
  }

  void close(const BumpRegion& region) {
    if (region.limit != 0)
      spaces_.young_runs.close({region.limit - spaces_.table.block_bytes(), region.limit},
                               region.cursor);
  }

  Spaces& spaces_;
  HoleAllocator& tenured_;
  std::size_t tenuring_age_;
  BumpRegion hole_;  // on loan from tenured_
  std::array<BumpRegion, Config::max_tenuring_age> regions_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
