// What the runner sees of a stopped heap, in terms that owe nothing to the collector's headers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "repro/oracle/midden/layouts.h"
#include "repro/oracle/safety/heap_view.h"

namespace midden::repro {

struct ObjectSnapshot {
  Address address;
  std::optional<Kind> kind;  // nothing: the header names none of the runner's types
  std::size_t bytes;
  bool young;
};

enum class CycleKind : std::uint8_t { minor, major, compacting };
enum class CycleCause : std::uint8_t { requested, pacing, heap_limit, zeal, idle };
// Of the young generation.
enum class Treatment : std::uint8_t { copied, traced_in_place, untraced };

constexpr std::string_view name_of(CycleKind kind) {
  if (kind == CycleKind::minor) return "minor";
  return kind == CycleKind::major ? "major" : "compacting";
}

struct CycleHeading {
  std::uint64_t number;
  CycleKind kind;
  CycleCause cause;
  bool major_is_due = false;  // says the pacer

  bool is_minor() const { return kind == CycleKind::minor; }
  bool is_full_collection() const { return !is_minor() && cause == CycleCause::requested; }
};

// The collector's own statistics. Each is checked against a count of the shadow's.
struct CycleClaims {
  std::size_t input_bytes;
  std::size_t survived_bytes;
  std::size_t reclaimed_bytes;  // with those awaiting sweep
  std::size_t promoted_bytes;
  std::uint64_t objects_survived;
  std::uint64_t objects_copied;
  std::uint64_t objects_compacted;
  std::uint64_t slots_visited;
  std::uint64_t entries_visited;
  std::size_t young_bytes;
  std::size_t old_bytes;
  std::size_t external_bytes;
  std::size_t used_block_bytes;
  std::size_t backed_bytes;
  std::size_t nursery_budget_bytes;
  // The collector's choice. The shadow checks that it was allowed, and predicts from it.
  Treatment treatment = Treatment::copied;
  std::uint64_t slots_surveyed = 0;
  std::size_t untraced_bytes = 0;
  std::uint64_t helpers = 0;
  std::size_t awaiting_sweep_bytes = 0;
  // Of what the cycle before left for later.
  std::size_t lazily_reclaimed_bytes = 0;
  std::size_t lazily_returned_bytes = 0;

  std::size_t copied_bytes = 0;
  std::size_t promoted_in_place_bytes = 0;
  std::size_t compacted_bytes = 0;
  std::size_t returned_bytes = 0;
  std::size_t scratch_bytes = 0;
  std::uint64_t minors = 0;
  std::uint64_t majors = 0;
  std::uint64_t blocks_evacuated = 0;
};

// What the pacer has been told, and its answers. The oracle has no copy of its rules.
struct PacerSnapshot {
  // Since the heap was made.
  std::size_t charged_young_bytes = 0;
  std::size_t charged_old_bytes = 0;
  std::size_t charged_external_bytes = 0;
  std::size_t allocated_bytes = 0;  // in objects, since the cycle before
  // Of this cycle.
  std::size_t small_survivor_bytes = 0;
  std::size_t revived_bytes = 0;
  std::size_t old_growth_bytes = 0;
  std::size_t early_growth_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t used_bytes = 0;
  std::size_t room_bytes = 0;
  std::size_t table_entries = 0;
  std::size_t allocating_mutators = 0;

  std::function<std::size_t(std::size_t used_bytes)> spare_bytes{};
  // Whether it is short of room, or over its footprint.
  std::function<bool(std::size_t live_bytes, std::size_t used_bytes)> is_pressed{};
};

// The heap after a cycle, before mutators resume.
struct HeapSnapshot {
  CycleClaims claims{};
  PacerSnapshot pacer;
  std::vector<RootSnapshot> roots;       // in the same order as before the cycle
  std::vector<ObjectSnapshot> objects;   // by the collector's heap walk
  std::vector<QueuedSnapshot> queued;    // finalizers
  std::vector<std::uint64_t> destroyed;  // the serials of the objects whose destructors ran
  std::function<Address(IdValue)> find;
  std::function<IdValue(Address)> peek_id;
  std::size_t frame_roots = 0;         // the threads' Rooteds and stack words, set or not
  std::size_t allocating_threads = 0;  // in the nursery; not those that have begun to detach
  bool pages_were_refused = false;     // during this cycle
};

}  // namespace midden::repro
