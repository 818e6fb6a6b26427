// What the runner sees of a stopped heap, in terms that owe nothing to the collector's headers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "repro/shadow/events.h"

namespace midden::repro {

struct RootSighting {
  enum class Role : std::uint8_t {
    named,      // one of the scenario's
    temporary,  // held by a step that is under way
    asking,     // the root through which `explain` holds its object
  };

  Role role;
  Root name;
  std::uint32_t thread;
  RawWord word;

  bool is_asking_for(std::uint32_t asker) const { return role == Role::asking && thread == asker; }
  bool is_pin() const { return role == Role::named && name.kind == RootKind::pin; }
};

struct ObjectSighting {
  Address address;
  std::optional<Kind> kind;  // nothing: the header names none of the runner's types
  std::size_t bytes;
  bool young;
};

struct QueuedSighting {
  FinalizerToken token;
  Address object;
};

enum class CycleKind : std::uint8_t { minor, major, compacting };
enum class CycleCause : std::uint8_t { requested, pacing, heap_limit, zeal };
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

  bool is_minor() const { return kind == CycleKind::minor; }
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
  std::size_t old_growth_bytes = 0;
  std::size_t old_growth_budget_bytes = 0;
};

// The heap after a cycle, before mutators resume.
struct HeapSighting {
  CycleClaims claims{};
  std::vector<RootSighting> roots;       // in the same order as before the cycle
  std::vector<ObjectSighting> objects;   // by the collector's heap walk
  std::vector<QueuedSighting> queued;    // finalizers
  std::vector<std::uint64_t> destroyed;  // the serials of the objects whose destructors ran
  std::function<Address(IdValue)> find;
  std::function<IdValue(Address)> peek_id;
  std::size_t frame_roots = 0;         // the threads' Rooteds and stack words, set or not
  std::size_t allocating_threads = 0;  // in the nursery; not those that have begun to detach
  bool pages_were_refused = false;     // during this cycle
};

}  // namespace midden::repro
