// Checks that the old generation refills its holes before it takes a fresh block. The check watches
// small non-moving objects, because only those are allocated there one at a time.

#pragma once

#include <cstddef>
#include <map>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

class HoleCheck {
 public:
  explicit HoleCheck(std::size_t block_bytes) : block_bytes_(block_bytes) {}

  // Requires that objects are reported in the order of their allocation, which holds only with one
  // thread.
  void on_birth(const PlacedNode& node);
  void after_major(const Graph& graph);

 private:
  struct Room {
    std::size_t free_bytes = 0;
    std::size_t widest_gap_bytes = 0;
  };

  std::size_t block_bytes_;
  // The free room that the last major left in each block of non-moving objects. A block's entry is
  // zeroed once an object is allocated in it.
  std::map<Address, Room> rooms_;
  std::size_t biggest_birth_bytes_ = 0;  // the largest such object since the last major
};

}  // namespace midden::repro
