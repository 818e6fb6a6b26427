// Keeps the right amount of free memory backed between pauses.
//
// It returns spare blocks to the OS after a cycle. Near the end of the nursery, it faults in the
// blocks that the next cycle will copy into: in a growing heap, those page faults could otherwise
// take as long as the copying.

#pragma once

#include <cstddef>
#include <utility>

#include "heap/spaces.h"
#include "platform/sync.h"
#include "policy/pacer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires the allocation lock or a pause. It releases that lock while it faults pages in.
class Scavenger {
 public:
  Scavenger(const Config& config, BlockPool& pool, const Pacer& pacer,
            platform::Mutex& allocation_lock, SharedProbes& probes)
      : range_blocks_(config.range_blocks),
        pool_(pool),
        pacer_(pacer),
        lock_(allocation_lock),
        probes_(probes) {}

  // These are for the end of a pause. A sweep that is still to come may free more.
  void begin(bool awaits_sweep);
  void expect_copy(std::size_t bytes) {
    expected_copy_bytes_ = bytes;
    works_between_pauses_ = true;
  }

  void note_freed(std::size_t block_bytes) { kept_bytes_ -= block_bytes; }
  bool has_memory_to_return() const { return has_memory_to_return_; }
  std::size_t take_returned_bytes() { return std::exchange(returned_bytes_, 0); }

  // The rest require a finished sweep, since that decides which blocks are spare.
  // False if there was nothing to return.
  bool return_memory(std::size_t max_blocks = SIZE_MAX);
  // A large object takes fresh blocks if the spare ones lie scattered. Over the ceiling, as many
  // spare blocks then go back to the OS.
  void make_up_for(std::size_t newly_backed_bytes);
  // Zero unless the next cycle's to-space should be faulted in now.
  std::size_t blocks_to_prefault() const;
  // Requires that no memory is left to return, or another thread might return these blocks.
  void prefault(std::size_t blocks);

 private:
  std::size_t target_bytes() const { return kept_bytes_ + pacer_.spare_bytes(kept_bytes_); }
  std::size_t trim_to(std::size_t backed_bytes, std::size_t max_blocks = SIZE_MAX);

  const std::size_t range_blocks_;
  BlockPool& pool_;
  const Pacer& pacer_;
  platform::Mutex& lock_;
  SharedProbes& probes_;
  std::size_t kept_bytes_ = 0;  // of the blocks that the cycle left in use, less those swept since
  std::size_t returned_bytes_ = 0;
  std::size_t expected_copy_bytes_ = 0;
  std::size_t prefaulting_threads_ = 0;
  bool has_memory_to_return_ = false;
  bool works_between_pauses_ = false;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
