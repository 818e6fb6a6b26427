#pragma once

#include <bit>
#include <cstdint>

namespace midden::repro {

// A running hash of a sequence of numbers. The same sequence gives the same value in every process.
class Digest {
 public:
  void add(std::uint64_t number) {
    state_ = std::rotl((state_ ^ number) * 0x9e37'79b9'7f4a'7c15, 29) + 1;
  }
  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace midden::repro
