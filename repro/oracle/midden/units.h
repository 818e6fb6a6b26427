// The units in which Midden's manual measures memory: granules, pages and blocks. A heap is aligned
// to the largest block size, so an address alone identifies its unit.

#pragma once

#include <unistd.h>
#include <utility>

#include <algorithm>
#include <cstddef>
#include <unordered_set>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

inline constexpr std::size_t granule_bytes = 512;
inline const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

inline std::size_t rounded_up(std::size_t bytes, std::size_t unit_bytes) {
  return (bytes + unit_bytes - 1) / unit_bytes * unit_bytes;
}

// Returns what the ID and finalizer tables count against the limit.
inline std::size_t table_bytes_for(std::size_t entries) {
  return entries * 128 / page_bytes * page_bytes;
}

inline std::size_t limit_bytes(const HeapSettings& settings) {
  return settings.heap_limit_bytes / settings.block_bytes * settings.block_bytes;
}

// Returns the part of the limit that mutators and copying may use, which excludes the compaction
// reserve.
inline std::size_t capacity_bytes(const HeapSettings& settings) {
  const std::size_t blocks = settings.heap_limit_bytes / settings.block_bytes;
  const std::size_t reserve =
      std::max<std::size_t>(1, blocks * settings.compaction_reserve_percent / 100);
  return (settings.compaction == 0 ? blocks : blocks - reserve) * settings.block_bytes;
}

// The units of one size that some objects touch.
class TouchedUnits {
 public:
  explicit TouchedUnits(std::size_t unit_bytes) : unit_bytes_(unit_bytes) {}

  // Returns the size of the units that no earlier object touched.
  std::size_t add(Address start, std::size_t bytes) {
    const std::size_t before = this->bytes();
    for (Address unit = start / unit_bytes_; unit * unit_bytes_ < start + bytes; ++unit) {
      // Neighbours mostly come one after another, so this saves most of the hashing.
      if (std::exchange(last_, unit) != unit) units_.insert(unit);
    }
    return this->bytes() - before;
  }

  std::size_t count() const { return units_.size(); }
  std::size_t bytes() const { return count() * unit_bytes_; }

 private:
  std::size_t unit_bytes_;
  Address last_ = 0;
  std::unordered_set<Address> units_;
};

}  // namespace midden::repro
