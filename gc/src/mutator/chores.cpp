#include "mutator/chores.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Each of the two chores is done by the time that this fraction of the nursery is allocated.
constexpr std::size_t nursery_fraction = 4;

}  // namespace

void Chores::leave() {
  const BlockPool& pool = spaces_.pool;
  kept_bytes_ = pool.used_bytes();
  blocks_per_block_ = pool.frontier() * nursery_fraction /
                          spaces_.table.blocks_for(pacer_.unspent_nursery_bytes()) +
                      1;
  has_memory_to_return_ = is_sweep_left() || pool.backed_bytes() > backing_target_bytes();
}

void Chores::pay_for(std::size_t allocated_bytes) {
  const std::size_t owed_blocks =
      std::max(range_blocks_, spaces_.table.blocks_for(allocated_bytes) * blocks_per_block_);
  const bool sweeps = is_sweep_left();
  for (std::size_t paid = 0; paid < owed_blocks; paid += range_blocks_) {
    if (!(sweeps ? sweep_a_range() : return_a_range())) return;
    probes_.hit(sweeps ? Probe::swept_lazily : Probe::memory_returned_lazily);
  }
}

// False if there was nothing to return.
bool Chores::return_a_range() {
  const std::size_t before = done_.returned_bytes;
  return_memory(range_blocks_);
  const bool returned = done_.returned_bytes != before;
  // The system call is slow, so other allocators get a turn after each.
  const platform::Unlock unlocked(mutex_);
  return returned;
}

// False if other threads have claimed all that is left.
bool Chores::sweep_a_range() {
  const std::optional<std::size_t> range = sweep_.claim_range();
  if (!range) return false;
  ++ranges_claimed_;
  {
    const platform::Unlock unlocked(mutex_);
    sweep_.count(*range);
  }
  const std::size_t used_before = spaces_.pool.used_bytes();
  done_.reclaimed_bytes += sweep_.settle(OldSweep::Holes::offered);
  kept_bytes_ -= used_before - spaces_.pool.used_bytes();
  ++ranges_counted_;
  range_counted_.notify_all();
  return true;
}

void Chores::advance_sweep() {
  if (sweep_a_range()) return;
  probes_.hit(Probe::allocation_awaited_sweep);
  const std::uint64_t seen = ranges_counted_;
  range_counted_.wait(mutex_, [&] { return ranges_counted_ != seen; });
}

void Chores::return_memory(std::size_t range_blocks) {
  MIDDEN_ASSERT(!is_sweep_left(), "what is spare is known only after the sweep");
  if (!has_memory_to_return_) return;
  BlockPool& pool = spaces_.pool;
  const std::size_t target_bytes = std::max(backing_target_bytes(), pool.used_bytes());
  const std::size_t returned_bytes = pool.trim(target_bytes - pool.used_bytes(), range_blocks);
  if (returned_bytes != 0) probes_.hit(Probe::memory_returned);
  done_.returned_bytes += returned_bytes;
  has_memory_to_return_ = pool.backed_bytes() > target_bytes;
}

// The spare blocks grow to the whole copy only as the nursery runs out, so a program that stops
// short of the next cycle pays for none.
void Chores::prefault_to_space() {
  MIDDEN_ASSERT(!are_left(), "no thread returns the blocks that are being faulted in");
  BlockPool& pool = spaces_.pool;
  const std::size_t covered_bytes =
      pool.backed_bytes() - pool.used_bytes() + pacer_.unspent_nursery_bytes();
  if (covered_bytes >= expected_copy_bytes_) return;
  // A range at a time saves system calls, unless the whole copy is less than one.
  const BlockTable& table = spaces_.table;
  const std::size_t blocks =
      std::max(table.blocks_for(expected_copy_bytes_ - covered_bytes),
               std::min(range_blocks_, table.blocks_for(expected_copy_bytes_)));
  timed([&] {
    const std::optional<BlockRun> run = pool.back_ahead(blocks);
    // Or each allocation until the next cycle would ask again.
    if (!run) return expect_copy(0);
    probes_.hit(Probe::to_space_prefaulted);
    ++prefaulting_threads_;
    {
      const platform::Unlock unlocked(mutex_);
      pool.fault_in(*run);
    }
    --prefaulting_threads_;
  });
}

void Chores::make_up_for(std::size_t newly_backed_bytes) {
  if (!works_between_pauses_ || is_sweep_left() || prefaulting_threads_ != 0) return;
  BlockPool& pool = spaces_.pool;
  const std::size_t target_bytes = std::max(
      {pacer_.block_ceiling_bytes(), pool.backed_bytes() - newly_backed_bytes, pool.used_bytes()});
  if (pool.backed_bytes() > target_bytes)
    done_.returned_bytes += pool.trim(target_bytes - pool.used_bytes());
}

std::size_t Chores::backing_target_bytes() const {
  return kept_bytes_ + pacer_.spare_bytes(kept_bytes_);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
