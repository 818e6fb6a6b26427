// A heap's sizes and policies. The defaults suit a real runtime; the suite shrinks them, so that a
// short scenario crosses every boundary.
//
//   midden::Heap heap({.heap_limit_bytes = 512 * midden::mib});

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/instruments.h"
#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR {

class Observer;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

enum class PromotionMode : std::uint8_t {
  adaptive,  // in place where nearly all survives. A collection that is asked for always copies
  copying,
  traced,  // always in place, with no budget. Without compaction, only zeal moves anything
};

struct Config {
  static constexpr std::size_t min_large_object_bytes = 64;
  static constexpr std::size_t max_tenuring_age = 8;
  static constexpr std::size_t max_heap_bytes = 1024 * gib;
  static constexpr std::size_t max_helpers = 64;
  static constexpr std::size_t max_barrier_batch_slots = 256;

  ReferenceEncoding references{};

  // Bounds the blocks in use. Twice this much address space is reserved. Four blocks to 1 TiB.
  std::size_t heap_limit_bytes = 16 * gib;
  // A power of two from 4 KiB to 1 MiB, and no less than a page.
  std::size_t block_bytes = 32 * kib;
  // A bigger object gets whole blocks to itself, and never moves. From 64 bytes to a block.
  std::size_t large_object_bytes = 16 * kib;

  // What may be allocated before the first cycle, and the bounds on that budget from then on. The
  // least is for each mutator that allocates, and the greatest for all together.
  std::size_t initial_nursery_bytes = 16 * mib;
  std::size_t min_nursery_bytes = 4 * mib;
  std::size_t max_nursery_bytes = 64 * mib;
  // A small object is old once it has survived this many minors, or sooner if it is promoted in
  // place. From 1 to 8.
  std::size_t tenuring_age = 2;

  // A major is due when the old generation has grown by the greater of these two. The percentage,
  // up to 1000, is of what the last major found live. It may come sooner, to keep the footprint
  // that these settings promise (docs/collector.md).
  std::size_t min_old_growth_bytes = 64 * mib;
  std::size_t old_growth_percent = 100;

  // Off: old objects never move.
  bool compaction = true;
  // An ordinary major may evacuate the blocks that are at most this full, or fuller ones if the
  // heap is over its footprint.
  std::size_t sparse_block_percent = 25;
  // The share of the limit, up to 50 and never under a block, that only compaction may use.
  std::size_t compaction_reserve_percent = 2;

  // Each tracing thread's stack. Overflow is slower, and loses nothing.
  std::size_t mark_stack_entries = 64 * kib;
  // A longer array is scanned in pieces of this many elements.
  std::size_t scan_chunk_elements = 512;

  // A pause that has waited this long names the mutators that it waits for, and waits on.
  std::chrono::milliseconds slow_mutator_after{2000};
  // Must outlive the heap. Null: slow mutators are named on stderr.
  Observer* observer = nullptr;

  // The most threads that may work beside a pause's leader. They start when a cycle first has work
  // for them. By default, one fewer than the cores, up to 7.
  std::optional<std::size_t> helpers{};

  Instruments instruments{};
  // Lets MIDDEN_NURSERY_MB, MIDDEN_HEAP_LIMIT_MB, MIDDEN_HELPERS and the instruments' variables
  // override these fields.
  bool read_environment = true;

  PromotionMode promotion = PromotionMode::adaptive;
  // How much of the small young objects, up to 100, must live for their blocks to turn old
  // uncopied.
  std::size_t in_place_percent = 85;
  // A minor marks this much to estimate that, and may then skip the rest of the trace. At least 1.
  std::size_t sample_bytes = mib;
  // Between majors: the most that may turn old untraced, and the most that may turn old though it
  // is known to be dead.
  std::size_t untraced_budget_bytes = 128 * mib;
  std::size_t dead_budget_bytes = 16 * mib;

  // Helpers are woken only for more work than tracing this many slots. Up to 2^40.
  std::size_t helper_wake_slots = 16 * kib;
  // A cycle that allocation starts may leave its sweep, and the return of memory to the OS, to the
  // allocations that follow it. One that is asked for never does. Allocations also fault in the
  // memory that the next cycle is expected to copy into.
  bool lazy_sweep = true;
  // Threads sweep and rewrite the heap in ranges of this many blocks. From 1 to 2^20.
  std::size_t range_blocks = 64;
  // A mutator's barrier gathers this many slots before it records them. From 1 to 256.
  std::size_t barrier_batch_slots = max_barrier_batch_slots;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
