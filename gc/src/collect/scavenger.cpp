#include "collect/scavenger.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {

void Scavenger::begin(bool awaits_sweep) {
  kept_bytes_ = pool_.used_bytes();
  has_memory_to_return_ = awaits_sweep || pool_.backed_bytes() > target_bytes();
}

std::size_t Scavenger::trim_to(std::size_t backed_bytes, std::size_t max_blocks) {
  const std::size_t bytes =
      pool_.trim(policy::excess_of(backed_bytes, pool_.used_bytes()), max_blocks);
  returned_bytes_ += bytes;
  return bytes;
}

bool Scavenger::return_memory(std::size_t max_blocks) {
  if (!has_memory_to_return_) return false;
  const bool returned = trim_to(target_bytes(), max_blocks) != 0;
  if (returned) probes_.hit(Probe::memory_returned);
  has_memory_to_return_ = pool_.backed_bytes() > std::max(target_bytes(), pool_.used_bytes());
  return returned;
}

void Scavenger::make_up_for(std::size_t newly_backed_bytes) {
  if (!works_between_pauses_ || prefaulting_threads_ != 0) return;
  const std::size_t allowed_bytes =
      std::max({pacer_.block_ceiling_bytes(), pool_.backed_bytes() - newly_backed_bytes,
                pool_.used_bytes()});
  if (pool_.backed_bytes() > allowed_bytes) trim_to(allowed_bytes);
}

// Prefaulting starts late, and covers the whole expected copy only as the nursery budget runs out.
// So a program that exits well before the next cycle does not pay for it.
std::size_t Scavenger::blocks_to_prefault() const {
  const std::size_t covered_bytes =
      pool_.backed_bytes() - pool_.used_bytes() + pacer_.unspent_nursery_bytes();
  if (covered_bytes >= expected_copy_bytes_) return 0;
  // Take at least a whole range, to save system calls, unless the expected copy is smaller than
  // that.
  const BlockTable& table = pool_.table();
  return std::max(table.blocks_for(expected_copy_bytes_ - covered_bytes),
                  std::min(range_blocks_, table.blocks_for(expected_copy_bytes_)));
}

void Scavenger::prefault(std::size_t blocks) {
  MIDDEN_ASSERT(!has_memory_to_return_, "no thread returns the blocks that are being faulted in");
  const std::optional<PageRun> run = pool_.back_ahead(blocks);
  // Give up until the next cycle. Otherwise every allocation would try again.
  if (!run) return expect_copy(0);
  probes_.hit(Probe::to_space_prefaulted);
  ++prefaulting_threads_;
  {
    const platform::Unlock unlocked(lock_);
    pool_.fault_in(*run);
  }
  --prefaulting_threads_;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
