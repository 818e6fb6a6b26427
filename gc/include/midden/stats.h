// What a cycle did, and what the heap holds. Byte counts include headers.

#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR {

enum class Collection : std::uint8_t {
  minor,       // the young generation
  major,       // the whole heap; compacts where that is clearly worth a second pass
  compacting,  // a major that compacts all that gains a block, and returns every free block
};

enum class Cause : std::uint8_t {
  requested,
  nursery_full,
  old_growth,
  external_bytes,
  heap_limit,
  zeal,
  turnover,  // so much was allocated that old data may have been dropped since the last major
  idle,
};

// What a cycle did with the young generation.
enum class Promotion : std::uint8_t {
  copying,   // moved its survivors
  traced,    // marked them, and made their blocks old
  untraced,  // made all its blocks old, garbage and all
};

enum class Phase : std::uint8_t {
  park,              // waiting for the other mutators to stop
  root_publication,  // taking over their allocation buffers, barrier batches and counters
  prepare,           // condemning blocks, clearing marks
  trace,             // marking in place: a major's, or a minor's survey
  copy_rewrite,      // a minor's copying trace; a major's compaction
  sweep,             // destructors too
  finalization,      // weak references, ephemerons, finalizers and IDs
  backing_reclaim,   // returning free blocks to the OS
  resume,
};
inline constexpr std::size_t phase_count = 9;

std::string_view name_of(Collection kind);
std::string_view name_of(Cause cause);
std::string_view name_of(Promotion promotion);
std::string_view name_of(Phase phase);

class PhaseTimes {
 public:
  using Duration = std::chrono::nanoseconds;

  Duration operator[](Phase phase) const { return times_[static_cast<std::size_t>(phase)]; }
  Duration& operator[](Phase phase) { return times_[static_cast<std::size_t>(phase)]; }

  // The whole pause.
  Duration total() const { return std::accumulate(times_.begin(), times_.end(), Duration{}); }

 private:
  std::array<Duration, phase_count> times_{};
};

struct HeapStats {
  std::uint64_t minors = 0;
  std::uint64_t majors = 0;
  // In objects, reachable or not. A mutator's current block counts once it is full or a pause
  // comes.
  std::size_t young_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t external_bytes = 0;
  std::size_t used_block_bytes = 0;  // what the heap limit bounds; unswept blocks count
  std::size_t backed_bytes = 0;      // used blocks, and free ones that the OS has not got back
  std::size_t nursery_budget_bytes = 0;
};

// Work done, in units that do not depend on the machine.
struct CycleWork {
  std::uint64_t slots = 0;  // slots and roots read
  std::uint64_t blocks =
      0;  // blocks swept or searched, and allocation's searches since the last cycle
  std::uint64_t entries = 0;         // weak references, ephemerons, finalizers and IDs handled
  std::uint64_t surveyed_slots = 0;  // more slots and roots, read only to choose a Promotion
};

struct CycleStats {
  std::uint64_t number = 0;  // from 1
  Collection kind = Collection::minor;
  Cause cause = Cause::requested;
  PhaseTimes phases;

  // input = survived + reclaimed + awaiting sweep. Each term is counted where it arises.
  std::size_t input_bytes = 0;           // by allocation
  std::size_t survived_bytes = 0;        // by the trace
  std::size_t reclaimed_bytes = 0;       // by the sweep
  std::size_t awaiting_sweep_bytes = 0;  // zero when the sweep ends inside the pause

  std::uint64_t objects_survived = 0;
  std::uint64_t objects_copied = 0;  // out of the young generation
  std::size_t copied_bytes = 0;
  std::size_t promoted_bytes = 0;  // young when the cycle began, and old now
  std::uint64_t objects_compacted = 0;
  std::size_t compacted_bytes = 0;
  std::uint64_t blocks_evacuated = 0;  // by compaction
  std::size_t returned_bytes = 0;      // to the OS

  CycleWork work;
  std::size_t scratch_bytes = 0;  // of all mark stacks, steal queues and spills, at their fullest
  HeapStats heap;                 // after the cycle

  std::chrono::nanoseconds cpu_time{};      // of the leader, the helpers and the lazy work before
  std::uint64_t helpers = 0;                // threads that worked beside the pause's leader
  std::size_t promoted_in_place_bytes = 0;  // those of promoted_bytes that were not copied
  std::uint64_t zeal_point = 0;             // with Cause::zeal

  // After an untraced promotion all the input counts as survived, and objects_survived is zero.
  Promotion promotion = Promotion::copying;
  std::size_t surveyed_bytes = 0;  // of small objects that were marked only to choose it
  std::size_t untraced_bytes = 0;  // of the blocks promoted untraced since the last major

  // What the cycle before this one left for later, and is now done. The first is that cycle's
  // awaiting_sweep_bytes, as the sweep counted them. The second is part of returned_bytes.
  std::size_t lazily_reclaimed_bytes = 0;
  std::size_t lazily_returned_bytes = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
