#pragma once

#include <cstdint>

namespace midden::bench {

// A digest of the values that a row read back from the heap. It does not depend on their order, so
// a row with several threads gives the same checksum under any schedule.
class Checksum {
 public:
  // The value is scrambled first, so two wrong values are unlikely to cancel out.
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
