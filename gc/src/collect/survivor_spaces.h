// Where a cycle copies young survivors to: one region for each age, and the old generation.

#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class SurvivorSpaces {
 public:
  SurvivorSpaces(Spaces& spaces, std::size_t tenuring_age)
      : spaces_(spaces), tenuring_age_(tenuring_age) {}

  bool tenures(std::size_t age) const { return age >= tenuring_age_; }

  // For an object that is surviving its cycle number `age`. Zero if there is no room.
  Address allocate(std::size_t age, std::size_t bytes) {
    if (tenures(age)) return spaces_.tenured.allocate(bytes);
    BumpRegion& region = regions_[age];
    if (!region.fits(bytes) && !refill(age)) return 0;
    return region.take(bytes);
  }

  void close_all() {
    for (const BumpRegion& region : regions_) close(region);
  }

 private:
  bool refill(std::size_t age) {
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
  std::size_t tenuring_age_;
  std::array<BumpRegion, Config::max_tenuring_age> regions_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
