// The things of which the relocation protocol speaks. The zero of each type is its default.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "midden/relocation_events.h"

namespace midden::models {

using relocation::Address;
using relocation::Helper;

// An object's identity, which the collector never sees.
enum class Object : std::uint64_t { none };
// A root, or a slot of an object wherever that object is.
enum class Slot : std::uint64_t {};
enum class Id : std::uint64_t { none };
enum class Block : std::uint64_t {};

// Of an address.
enum class Use : std::uint8_t {
  free,
  held,       // by an object that this collection, if there is one, leaves alone
  condemned,  // by an object that dies unless it is reached
  kept,       // by one that was reached, and stays
  forwarded,  // by what an object left behind
  draft,      // by a copy that only its helper knows of
};

enum class Phase : std::uint8_t {
  running,
  // A trace.
  condemning,
  tracing,
  settling,
  // A compaction.
  reserving,
  aborted,
  evacuating,
  rewriting,
};

// Protocol has a function for each.
enum class Step : std::uint8_t {
  allocate,
  store,
  release_root,
  pin,
  unpin,
  assign_id,
  begin_trace,
  condemn,
  mark,
  start_tracing,
  claim,
  lose_race,
  copy,
  forward,
  keep,
  release,
  revive,
  rewrite,
  clear_weak,
  close_trace,
  follow_id,
  drop_id,
  sweep,
  begin_compaction,
  reserve,
  abort,
  resume,
  evacuate,
  start_rewriting,
  commit,
};
inline constexpr std::size_t step_count = static_cast<std::size_t>(Step::commit) + 1;

// What a step requires. A broken variant waives some; a trace that breaks one does not conform.
enum class Rule : std::uint8_t {
  in_its_phase,
  address_is_free,
  object_is_new,
  object_is_there,
  slot_is_a_root,
  slot_is_empty,
  slot_is_weak,
  slot_is_unvisited,
  object_has_no_id,
  id_is_not_in_use,
  id_is_the_greatest,
  id_is_unvisited,
  pins_come_first,
  helper_is_idle,
  helper_holds_the_claim,
  object_was_condemned,
  claim_is_exclusive,
  mark_is_tested_again,
  marked_before_release,
  race_has_a_winner,
  leads_to_the_survivor,
  helpers_are_done,
  strong_slots_are_traced,
  slots_are_rewritten,
  ids_are_followed,
  dropped_after_revival,
  object_is_dead,
  block_is_free,
  destination_is_reserved,
  source_is_not_reserved,
  source_is_not_pinned,
  abort_precedes_copying,
};

std::string_view name_of(Step step);
std::string_view statement_of(Rule rule);

std::string print(Address address);
std::string print(Helper helper);
std::string print(Object object);
std::string print(Slot slot);
std::string print(Id id);
std::string print(Block block);
std::string print(Use use);
std::string print(Phase phase);
std::string print(bool truth);

}  // namespace midden::models
