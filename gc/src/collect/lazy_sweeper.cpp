#include "collect/lazy_sweeper.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

bool LazySweeper::sweep_a_range() {
  const std::optional<std::size_t> range = sweep_.claim_range();
  if (!range) return false;
  ++ranges_claimed_;
  {
    const platform::Unlock unlocked(lock_);
    sweep_.count(*range);
  }
  const std::size_t used_before = pool_.used_bytes();
  reclaimed_bytes_ += sweep_.settle(OldSweep::Holes::offered);
  scavenger_.note_freed(used_before - pool_.used_bytes());
  ++ranges_counted_;
  range_counted_.notify_all();
  return true;
}

void LazySweeper::advance() {
  if (sweep_a_range()) return;
  probes_.hit(Probe::allocation_awaited_sweep);
  const std::uint64_t seen = ranges_counted_;
  range_counted_.wait(lock_, [&] { return ranges_counted_ != seen; });
}

void LazySweeper::finish_in_pause() {
  if (is_finished()) return;
  probes_.hit(Probe::pause_began_mid_sweep);
  const platform::Lock lock(lock_);
  while (!is_finished()) advance();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
