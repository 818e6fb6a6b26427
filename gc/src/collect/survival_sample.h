// Marks the young generation before anything is condemned, to learn how much of it lives.
//
// No object moves, and no slot bit, handle, finalizer, ID or ephemeron's key is touched. All that
// it writes is the tracer's own scratch: marks, Block::retained, the links that list weak cells,
// and the log. So dropping a survey cannot lose anything.

#pragma once

#include <cstddef>

#include "collect/trace.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class SurvivalSample {
 public:
  static constexpr std::size_t unlimited = SIZE_MAX;

  // Stops once it has marked `limit_bytes` of small objects, or has read one slot for each of those
  // bytes. Requires a log in which nothing has been traced.
  SurvivalSample(const TraceParts& parts, const CycleRequest& request, CycleLog& log,
                 std::size_t limit_bytes);
  SurvivalSample(const SurvivalSample&) = delete;
  SurvivalSample& operator=(const SurvivalSample&) = delete;
  // Unless it was adopted, clears its marks, and leaves in the log only what it cost.
  ~SurvivalSample();

  // Whether it reached all that the roots and the remembered set hold strongly.
  bool is_complete() const { return !trace_.has_sampled_enough(); }
  // Of small objects: those that it marked, and all in the blocks where it marked any.
  std::size_t live_bytes() const { return live_bytes_; }
  std::size_t touched_bytes() const { return touched_bytes_; }
  // Of the spans of the large objects that it marked.
  std::size_t large_bytes() const { return large_bytes_; }

  // Makes it the cycle's trace. Requires a complete survey, and that the
  // young generation has since been condemned.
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
