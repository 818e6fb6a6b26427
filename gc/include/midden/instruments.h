// Instruments turn a runtime's rooting mistakes into an immediate, explained fault. They work in
// every flavour, and cost nothing when off. docs/rooting.md shows them at work.
//
//   MIDDEN_ZEAL=1 MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=moved ./my-runtime
//
//   midden::Heap heap({.instruments = {.zeal = 1, .protect_fromspace = true}});
//
// A variable overrides its field. With any instrument on, the process says at exit what they
// exercised. The heap copies the views that it is given.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR {

// A heap numbers its allocations and polls from 1. Those are zeal's points.
enum class ZealUnit : std::uint8_t {
  points,
  bytes,  // a poll counts as the smallest object does, so a loop that allocates nothing collects
};

struct Instruments {
  // MIDDEN_ZEAL. Collects once in this many units. Zero is off.
  std::uint64_t zeal = 0;
  ZealUnit zeal_unit = ZealUnit::points;
  // MIDDEN_SEED. Makes each gap random, with the same mean, and varies the kinds of cycle.
  std::optional<std::uint64_t> seed{};
  // MIDDEN_ZEAL_AT. Collects at just these points, in place of `zeal`.
  std::span<const std::uint64_t> zeal_at{};

  // MIDDEN_PROTECT_FROMSPACE. Vacated memory faults when touched, with an explanation.
  bool protect_fromspace = false;
  // It does so for this many cycles, of which a zeal point runs one or two, if it fits in this much
  // address space beside the heap's.
  std::size_t quarantine_cycles = 2048;
  std::size_t quarantine_bytes = std::size_t{4} << 30U;

  // MIDDEN_VERIFY. Checks the roots, the objects and the remembered set around each collection.
  bool verify = false;

  // MIDDEN_REQUIRE. The process exits with 3 if any of these counters or probes is zero.
  std::string_view require{};  // "moved,polls"
  // MIDDEN_TRACE. A line of JSON is appended to it for each cycle.
  std::string_view trace_file{};

  // A tool watches this process, and judges it: print no summary, and leave stacks unsymbolised.
  bool supervised = false;

  constexpr bool has_zeal() const { return zeal != 0 || !zeal_at.empty(); }
  constexpr bool any() const {
    return has_zeal() || seed || protect_fromspace || verify || !require.empty() ||
           !trace_file.empty();
  }
};

}  // namespace midden::inline MIDDEN_FLAVOUR
