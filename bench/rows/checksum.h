#pragma once

#include <cstdint>

namespace midden::bench {

// A digest of the values that a row read back from the heap. Their order does not matter, so
// threads that race for items agree on it whatever their schedule.
class Checksum {
 public:
  // Scrambled first, so that two wrong values are unlikely to cancel.
  void add(std::uint64_t value) {
    const std::uint64_t product = (value + 1) * 0x9e37'79b9'7f4a'7c15;
    sum_ += product ^ (product >> 32U);
  }
  void add(Checksum other) { sum_ += other.sum_; }

  std::uint64_t value() const { return sum_; }

 private:
  std::uint64_t sum_ = 0;
};

}  // namespace midden::bench
