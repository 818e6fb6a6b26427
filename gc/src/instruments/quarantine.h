// Keeps vacated memory out of use, and faulting, for the next so many cycles.
//
// A block that a cycle releases is *sealed*: it loses its pages and its access, and counts towards
// no limit. A block that stays in use around a death is *held*: its empty pages lose their access,
// and nothing is allocated in its holes.
//
// Address space and mappings are bounded. When either runs short the oldest entries leave early,
// and `quarantine_cut_short` fires.

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires a pause, or for Custodian's calls the allocator's lock, unless a function says
// otherwise.
class Quarantine final : private Custodian {
 public:
  // Each range adds at most two mappings, of the 65,530 that Linux allows a process by default. So
  // all heaps share this many.
  static constexpr std::size_t max_ranges = 12'000;

  Quarantine(const Instruments& instruments, Spaces& spaces, SharedProbes& probes);
  Quarantine(const Quarantine&) = delete;
  Quarantine& operator=(const Quarantine&) = delete;
  ~Quarantine();

  // A block that has been swept, and had a death in this cycle.
  void hold(BlockId id, std::uint64_t cycle);
  // Seals what the cycle released, and lets go of what has served its time.
  void end_cycle(std::uint64_t cycle);

  // Any thread. The cycle that last put the address out of use.
  std::optional<std::uint64_t> cycle_that_vacated(Address address) const;

 private:
  enum class Stay : std::uint8_t { sealed, held };

  struct Entry {
    Stay stay;
    BlockRun run;
    std::uint64_t cycle;
  };

  struct HeldBlock {
    std::uint64_t cycle;  // of the one entry that will end its stay; zero if it is not held
    std::size_t ranges;
  };

  void take(BlockRun run) override;
  bool give_back_all() override;

  bool may_hold() const;
  std::size_t protect_empty_pages(BlockId id);
  bool seal(BlockRun run, std::uint64_t cycle);
  void make_room(std::size_t ranges, std::size_t blocks);
  void admit(const Entry& entry);
  void discharge_oldest();
  bool let_go(BlockId id);
  const Entry& entry(std::uint64_t serial) const { return entries_[serial % entries_.size()]; }

  std::size_t kept_cycles_;
  std::size_t max_sealed_blocks_;
  Spaces& spaces_;
  SharedProbes& probes_;

  // Released in this cycle, and not sealed yet. All lie from the first index up to the second.
  Bitmap released_;
  std::size_t released_begin_ = SIZE_MAX;
  std::size_t released_end_ = 0;
  platform::SideTable<HeldBlock> held_;

  mutable std::recursive_mutex mutex_;  // against cycle_that_vacated, for the ring
  platform::SideTable<Entry> entries_;  // a ring, from oldest_ up to next_
  std::uint64_t oldest_ = 0;
  std::uint64_t next_ = 0;
  std::size_t sealed_blocks_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
