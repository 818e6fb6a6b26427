// The promises of footprint, release and work, for any collector.
//
// Its clock is the bytes that the program has allocated, so no verdict depends on the machine's
// speed. It is told what is live now and then, and what is resident at every pause.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "repro/scenario/outcome.h"

namespace midden::repro {

// What a collector declares.
struct PromisedBounds {
  // In a steady state, memory is at most this share of the live bytes, plus the slack.
  std::uint64_t live_percent;
  std::uint64_t slack_bytes;
  // Dropped data is gone once the program has allocated this many times the footprint that it had.
  std::uint64_t release_factor;
  // Units of work for each allocated word.
  std::uint64_t work_factor;
  // A collector that ran a full collection this often would be at its worst.
  std::uint64_t least_cycle_bytes;
};

class Ledger {
 public:
  explicit Ledger(const PromisedBounds& bounds);

  void advance(std::uint64_t allocated_bytes);
  // Moments are any numbers that rise with time.
  void note_live(std::uint64_t live_bytes, std::uint64_t moment);
  // The program has said that it is idle, so what was last seen live by that moment must be gone.
  void note_idle(std::uint64_t began);

  // These two throw a Violation.
  void note_work(std::uint64_t units);
  void note_resident(std::uint64_t resident_bytes);

  // The most that has been live, of what may still take up memory.
  std::uint64_t recent_live_bytes() const;
  std::uint64_t allowed_bytes() const { return bound_for(recent_live_bytes()); }
  bool is_broken_by(std::uint64_t resident_bytes) const;

  // A bound counts as tried only if the run could have broken it.
  const Exercise& trials() const { return trials_; }
  const std::vector<MemorySample>& history() const { return history_; }

 private:
  // Data that was live, and has been dropped since.
  struct Peak {
    std::uint64_t live_bytes;
    std::uint64_t footprint_bytes;
    std::uint64_t moment;      // when it was last seen live
    std::uint64_t dropped_at;  // by the clock
  };

  std::uint64_t bound_for(std::uint64_t live_bytes) const;
  bool is_well_above(std::uint64_t bytes, std::uint64_t other_bytes) const;
  bool is_steady() const;
  std::uint64_t most_credit() const;
  template <class Predicate>
  void expire_peaks(Predicate is_over);
  void record(std::uint64_t resident_bytes);

  PromisedBounds bounds_;
  std::uint64_t clock_ = 0;
  std::uint64_t moment_ = 0;
  std::uint64_t live_bytes_ = 0;
  std::vector<Peak> peaks_;
  std::uint64_t footprint_bytes_ = 0;  // the most since the last note_live
  std::uint64_t greatest_footprint_bytes_ = 0;
  std::uint64_t last_resident_bytes_ = 0;

  // Live data last rose well above `level_bytes_` at `grew_at_`.
  std::uint64_t level_bytes_ = 0;
  std::uint64_t grew_at_ = 0;
  std::optional<Peak> unreleased_;  // memory has not been within bounds since this expired
  std::array<std::optional<std::uint64_t>, 2> last_idles_{};

  std::uint64_t credit_;        // work that the collector may still do
  std::uint64_t worst_credit_;  // the same, for a collector at its worst
  Exercise trials_;
  std::vector<MemorySample> history_;
  std::uint64_t history_step_bytes_;
};

}  // namespace midden::repro
