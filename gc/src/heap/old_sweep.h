// Sweeps the old generation's blocks of small objects after a major, inside its pause or after it.
//
// A block goes through three states:
//
//   unswept   It holds the major's marks. No allocator knows of it, so nothing changes them.
//   counted   The thread that claimed its range has counted them, and written only the count.
//   settled   Its record is right, and it is freed or its holes can be offered.
//
// Every block that the sweep does not cover is settled.
//
// Counting needs no lock. Ranges are settled in address order, whoever counted them and whenever,
// so the result does not depend on any race.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "heap/range_claims.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocator's lock, or a pause's leader, unless a function says otherwise.
class OldSweep {
 public:
  OldSweep(const Config& config, Spaces& spaces, SharedProbes& probes);

  // Requires that the last sweep is finished, and that each block is enrolled before any is
  // counted.
  void begin();
  void enrol(BlockId id);
  std::size_t enrolled_blocks() const { return enrolled_blocks_; }
  std::size_t non_moving_blocks_left() const { return non_moving_blocks_left_; }

  bool is_finished() const { return settled_ranges_ == ranges_.size(); }

  // The lowest range that no thread has claimed.
  std::optional<std::size_t> claim_range();
  // Any thread, with no lock: a range that it has claimed, or all that it can claim.
  void count(std::size_t range);
  void count_part(std::size_t part, std::size_t parts);

  enum class Holes : std::uint8_t { offered, withheld };
  // Goes as far as the ranges are counted. Says how many bytes of objects it found dead.
  std::size_t settle(Holes holes);

  void check_invariants() const;

 private:
  enum class State : std::uint8_t { settled, unswept, counted };

  struct Entry {
    State state;
    std::uint32_t live_bytes;
  };

  std::size_t settle_block(BlockId id, Holes holes);

  Spaces& spaces_;
  SharedProbes& probes_;
  RangeClaims ranges_;
  platform::SideTable<Entry> entries_;
  platform::SideTable<platform::Atomic<bool>> counted_;  // by range
  std::size_t enrolled_blocks_ = 0;
  std::size_t non_moving_blocks_left_ = 0;
  std::size_t settled_ranges_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
