// Checks that the old generation refills its holes before it grows. It watches non-moving objects,
// since they alone are placed there one at a time.

#pragma once

#include <cstddef>
#include <map>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

class HoleCheck {
 public:
  explicit HoleCheck(std::size_t block_bytes) : block_bytes_(block_bytes) {}

  // Requires births in the order of their allocation, which several threads do not give.
  void on_birth(const PlacedNode& node);
  void after_major(const Graph& graph);

 private:
  struct Room {
    std::size_t free_bytes = 0;
    std::size_t widest_gap_bytes = 0;
  };

  std::size_t block_bytes_;
  // Of each block of non-moving objects, as the last major left it. Zero once it is allocated in.
  std::map<Address, Room> rooms_;
  std::size_t biggest_birth_bytes_ = 0;  // since then
};

}  // namespace midden::repro
