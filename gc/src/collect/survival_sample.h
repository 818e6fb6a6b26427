// Marks part or all of the young generation before it is condemned, to measure how much survives.
//
// A sample moves no object, and changes no remembered-set bit, handle, finalizer, ID or ephemeron
// key. It writes only the tracer's own state: marks, Block::retained, the links between weak cells,
// and the log. So a sample can be discarded with nothing else to undo.

#pragma once

#include <cstddef>

#include "collect/trace.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class SurvivalSample {
 public:
  static constexpr std::size_t unlimited = SIZE_MAX;

  // Marks from the roots. Stops after marking `limit_bytes` of small objects, or after reading that
  // number of slots. Requires a log in which nothing has been traced.
  SurvivalSample(const TraceParts& parts, const CycleRequest& request, CycleLog& log,
                 std::size_t limit_bytes);
  SurvivalSample(const SurvivalSample&) = delete;
  SurvivalSample& operator=(const SurvivalSample&) = delete;
  // Unless the sample was adopted, clears its marks and restores the log, adding only its cost.
  ~SurvivalSample();

  // Returns whether the sample reached all that the roots and the remembered set hold strongly.
  bool is_complete() const { return !trace_.has_sampled_enough(); }
  // live_bytes is the size of the small objects marked. touched_bytes is the size of all the small
  // objects, marked or not, in the blocks where any was marked.
  std::size_t live_bytes() const { return live_bytes_; }
  std::size_t touched_bytes() const { return touched_bytes_; }
  // Returns the total size of the spans of the large objects marked.
  std::size_t large_bytes() const { return large_bytes_; }

  // Makes the sample the cycle's real trace. Requires a complete sample, and that the young
  // generation has since been condemned.
  Trace& adopt();

 private:
  const TraceParts& parts_;
  CycleLog& log_;
  const CycleLog log_before_;
  const bool is_sample_;
  Trace trace_;
  std::size_t live_bytes_ = 0;
  std::size_t touched_bytes_ = 0;
  std::size_t large_bytes_ = 0;
  bool adopted_ = false;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
