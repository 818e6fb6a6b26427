// Checks any collector against the promises that concern its heap limit: limit, room and no
// thrashing. Like the Ledger, it measures time in bytes that the program has allocated.
//
// Here *live* bytes are those that count against the limit, so they leave out external memory.

#pragma once

#include <cstdint>

#include "repro/scenario/outcome.h"

namespace midden::repro {

struct LimitBounds {
  std::uint64_t limit_bytes;
  // The most that the heap may hold, including its side tables.
  std::uint64_t most_held_bytes;
  // An allocation may fail only if it and the live data exceed this share of the limit.
  std::uint64_t room_percent;
  // With up to this share of the limit live, the program allocates at least 1/interval_divisor of
  // the free room between majors.
  std::uint64_t comfortable_percent;
  std::uint64_t interval_divisor;
};

// The note_ functions throw a Violation if the figure breaks a bound.
class LimitLedger {
 public:
  explicit LimitLedger(const LimitBounds& bounds) : bounds_(bounds) {}

  void advance(std::uint64_t allocated_bytes);
  void note_held(std::uint64_t held_bytes);
  // The collector ran a major that the program did not request.
  void note_major(std::uint64_t live_bytes);
  // `live_bytes` is what the last cycle of the failed allocation left live.
  void note_refusal(std::uint64_t bytes, std::uint64_t live_bytes);

  // Returns whether the limit, and not the footprint, decides when majors come.
  bool is_binding(std::uint64_t live_bytes) const { return 2 * live_bytes > bounds_.limit_bytes; }

  // Which bounds this run has tested. A bound counts only if the run could have broken it.
  const Exercise& trials() const { return trials_; }

 private:
  // One allocation at the limit may run several majors, and so may a change of phase. So the
  // interval between majors is judged on average, with this many allowed in advance.
  static constexpr double max_credit = 32;

  std::uint64_t least_interval_bytes(std::uint64_t live_bytes) const;

  LimitBounds bounds_;
  std::uint64_t clock_ = 0;
  std::uint64_t last_major_at_ = 0;
  double credit_ = max_credit;  // the majors that the collector may still run
  std::uint64_t bytes_at_limit_ = 0;
  Exercise trials_;
};

}  // namespace midden::repro
