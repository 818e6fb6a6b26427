// Instruments turn a runtime's rooting mistakes into an immediate, explained fault. They work in
// every flavour, and cost nothing when off. docs/rooting.md shows them at work.
//
//   MIDDEN_ZEAL=1 MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=moved ./my-runtime
//
//   midden::Heap heap({.instruments = {.zeal = 1, .protect_fromspace = true}});
//
// Each environment variable overrides its field. With any instrument on, the process prints at exit
// a summary of what they exercised. The heap copies the strings and the span in this struct.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR {

// Zeal forces collections at *points*: a heap's allocations and polls, numbered from 1. The gap
// between forced collections is measured in one of these units.
enum class ZealUnit : std::uint8_t {
  points,
  bytes,  // bytes allocated; a poll counts as 16, so a loop that only polls still collects
};

struct Instruments {
  // MIDDEN_ZEAL. Forces a collection after every `zeal` units. Zero turns zeal off.
  std::uint64_t zeal = 0;
  ZealUnit zeal_unit = ZealUnit::points;
  // MIDDEN_SEED. Randomises the gaps between forced collections, keeping their mean, and varies the
  // kinds of cycle.
  std::optional<std::uint64_t> seed{};
  // MIDDEN_ZEAL_AT. Forces collections at only these points, and overrides `zeal`.
  std::span<const std::uint64_t> zeal_at{};

  // MIDDEN_PROTECT_FROMSPACE. Makes an access to a moved or freed object fault, and explains the
  // fault.
  bool protect_fromspace = false;
  // Vacated memory stays protected for `quarantine_cycles` cycles; each forced collection runs one
  // or two. The oldest is released early if the total exceeds `quarantine_bytes`, which is address
  // space on top of the heap's own.
  std::size_t quarantine_cycles = 2048;
  std::size_t quarantine_bytes = std::size_t{4} << 30U;

  // MIDDEN_VERIFY. Checks the roots, the objects and the remembered set around each collection.
  bool verify = false;

  // MIDDEN_REQUIRE. The process exits with 3 if any of these counters or probes is zero.
  std::string_view require{};  // for example, "moved,polls"
  // MIDDEN_TRACE. Each cycle appends a line of JSON to this file.
  std::string_view trace_file{};

  // Set this if a test tool reads the process's reports. The instruments then print no summary, and
  // do not symbolise stacks.
  bool supervised = false;

  constexpr bool has_zeal() const { return zeal != 0 || !zeal_at.empty(); }
  constexpr bool any() const {
    return has_zeal() || seed || protect_fromspace || verify || !require.empty() ||
           !trace_file.empty();
  }
};

}  // namespace midden::inline MIDDEN_FLAVOUR
