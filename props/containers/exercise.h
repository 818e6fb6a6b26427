// Tests HeapVector and the identity maps against a model, as directed by an input of bytes.
//
// The input first chooses a heap's settings, and then a series of steps. Each step is taken on both
// the real containers and the model. fuzz_target.cpp and container_properties.cpp supply the
// inputs.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace midden::props::containers {

// Counts the events that the steps are meant to test. A run that lacks one is vacuous.
struct Subjects {
  std::uint64_t minors = 0;
  std::uint64_t majors = 0;
  std::uint64_t objects_moved = 0;
  std::uint64_t vector_moved_as_it_grew = 0;
  std::uint64_t map_moved_as_it_grew = 0;
  std::uint64_t weak_entry_died = 0;
  std::uint64_t value_died_holding_its_key = 0;
  std::uint64_t vector_found_no_room = 0;
  std::uint64_t map_found_no_room = 0;
  std::uint64_t map_made_room_by_packing = 0;
  std::uint64_t walk_outlasted_a_passed_entry = 0;

  auto by_name() const {
    return std::to_array<std::pair<const char*, std::uint64_t>>(
        {{"minors", minors},
         {"majors", majors},
         {"objects_moved", objects_moved},
         {"vector_moved_as_it_grew", vector_moved_as_it_grew},
         {"map_moved_as_it_grew", map_moved_as_it_grew},
         {"weak_entry_died", weak_entry_died},
         {"value_died_holding_its_key", value_died_holding_its_key},
         {"vector_found_no_room", vector_found_no_room},
         {"map_found_no_room", map_found_no_room},
         {"map_made_room_by_packing", map_made_room_by_packing},
         {"walk_outlasted_a_passed_entry", walk_outlasted_a_passed_entry}});
  }
};

// Replaces the maps' random hash secret with a fixed one. The secret never affects whether an input
// passes. It does affect coverage, through the length of hash chains, so a coverage-guided run can
// be repeated only with a fixed secret.
void fix_hash_secret();

// Runs one input, and adds to `subjects`. If the containers break a rule, returns a message with
// that rule and the steps taken.
std::optional<std::string> exercise(std::span<const std::uint8_t> input, Subjects& subjects);

}  // namespace midden::props::containers
