// Decides whether Mutator::idle collects.
//
// Only a major can discover that old data was dropped, but an event loop may go idle a thousand
// times a second. So idle stops running majors after a few in a row free little. They resume once
// the program has allocated as much as the heap's footprint, or after a delay of a second plus 100
// times the last one's duration.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/config.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A snapshot of the heap, before or after a call of Mutator::idle.
struct IdleMoment {
  std::size_t footprint_bytes;
  std::size_t allocated_bytes;  // the total since the heap was created
  std::uint64_t roots;          // a fingerprint of the roots, which changes when one is dropped
  std::chrono::nanoseconds time;
};

// Requires the allocation lock.
class IdlePolicy {
 public:
  explicit IdlePolicy(const Config& config) : least_bytes_(config.min_nursery_bytes) {}

  // Returns the kind of cycle to run, or nullopt if none is worth its cost.
  std::optional<Collection> choose(const IdleMoment& now) {
    if (now.footprint_bytes < least_bytes_) return std::nullopt;
    if (now.allocated_bytes - last_major_.allocated_bytes >= last_major_.footprint_bytes ||
        now.time >= backoff_until_) {
      fruitless_majors_ = 0;
    }
    if (fruitless_majors_ < (now.roots == last_major_.roots ? 2 : 4)) return Collection::major;
    if (now.allocated_bytes - allocated_at_last_cycle_ >= least_bytes_) return Collection::minor;
    return std::nullopt;
  }

  void after_cycle(Collection kind, const IdleMoment& before, const IdleMoment& after) {
    allocated_at_last_cycle_ = after.allocated_bytes;
    if (kind == Collection::minor) return;
    const bool fruitful = after.footprint_bytes < before.footprint_bytes / 4 * 3;
    fruitless_majors_ = fruitful ? 0 : fruitless_majors_ + 1;
    last_major_ = after;
    backoff_until_ = after.time + std::chrono::seconds(1) + 100 * (after.time - before.time);
  }

 private:
  const std::size_t least_bytes_;
  int fruitless_majors_ = 0;
  IdleMoment last_major_{};
  std::size_t allocated_at_last_cycle_ = 0;
  std::chrono::nanoseconds backoff_until_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
