// Keeps vacated memory unused and inaccessible for Instruments::quarantine_cycles cycles.
//
// A span that a cycle releases is *sealed*: it is decommitted and protected, and does not count
// towards the heap limit. A block in which only some objects died is *held*: its empty pages are
// protected, and nothing is allocated in its holes.
//
// Address space and mappings are limited. When either runs short, the oldest entries are released
// early, and the probe `quarantine_cut_short` fires.

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Unless a function says otherwise, it requires a pause. The Custodian functions may instead be
// called under the allocation lock.
class Quarantine final : private Custodian {
 public:
  // The most protected ranges for all heaps together. Each range adds up to two mappings, and Linux
  // allows a process 65,530 by default.
  static constexpr std::size_t max_ranges = 12'000;

  Quarantine(const Instruments& instruments, Spaces& spaces, SharedProbes& probes);
  ~Quarantine();

  // Holds a swept block in which an object died in this cycle.
  void hold(BlockId id, std::uint64_t cycle);
  // Seals the blocks that this cycle released, and releases the entries that have expired.
  void end_cycle(std::uint64_t cycle);

  // Returns the last cycle that quarantined the address. Any thread may call this.
  std::optional<std::uint64_t> cycle_that_vacated(Address address) const;

 private:
  enum class Stay : std::uint8_t { sealed, held };

  struct Entry {
    Stay stay;
    PageRun run;
    std::uint64_t cycle;
  };

  struct HeldBlock {
    std::uint64_t cycle;  // the cycle of the entry whose expiry ends the hold; zero if not held
    std::size_t ranges;
  };

  void take(BlockId id, PageRun run) override;
  bool give_back_all() override;

  BlockId block_of(const Entry& held) const {
    return spaces_.table.id_at(spaces_.pool.range_of(held.run).begin);
  }
  bool may_hold() const;
  std::size_t protect_empty_pages(BlockId id);
  bool seal(PageRun run, std::uint64_t cycle);
  void make_room(std::size_t ranges, std::size_t pages);
  void admit(const Entry& entry);
  void release_oldest();
  bool end_hold(BlockId id);
  const Entry& entry(std::uint64_t serial) const { return entries_[serial % entries_.size()]; }

  std::size_t kept_cycles_;
  std::size_t max_sealed_pages_;
  Spaces& spaces_;
  SharedProbes& probes_;

  // The pages that were released in this cycle and are not yet sealed. All lie in
  // [released_begin_, released_end_).
  Bitmap released_;
  std::size_t released_begin_ = SIZE_MAX;
  std::size_t released_end_ = 0;
  platform::SideTable<HeldBlock> held_;

  mutable std::recursive_mutex mutex_;  // guards entries_ against cycle_that_vacated
  platform::SideTable<Entry> entries_;  // a ring buffer, from oldest_ up to next_
  std::uint64_t oldest_ = 0;
  std::uint64_t next_ = 0;
  std::size_t sealed_pages_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
