// Reads bytes as a heap's settings and then as steps, and takes each step on the real containers
// and on their model. The libFuzzer target and the property both call this.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace midden::props::containers {

// How often the things happened without which a run would prove nothing.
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
};

struct SubjectInfo {
  std::string_view name;
  std::uint64_t Subjects::* count;
};

inline constexpr auto subject_table = std::to_array<SubjectInfo>({
    {"minors", &Subjects::minors},
    {"majors", &Subjects::majors},
    {"objects_moved", &Subjects::objects_moved},
    {"vector_moved_as_it_grew", &Subjects::vector_moved_as_it_grew},
    {"map_moved_as_it_grew", &Subjects::map_moved_as_it_grew},
    {"weak_entry_died", &Subjects::weak_entry_died},
    {"value_died_holding_its_key", &Subjects::value_died_holding_its_key},
    {"vector_found_no_room", &Subjects::vector_found_no_room},
    {"map_found_no_room", &Subjects::map_found_no_room},
    {"map_made_room_by_packing", &Subjects::map_made_room_by_packing},
    {"walk_outlasted_a_passed_entry", &Subjects::walk_outlasted_a_passed_entry},
});

// Coverage counts the steps along a hash chain, so a random secret would keep a guided run from
// repeating. No input's outcome depends on the secret.
void fix_hash_secret();

// Adds to `subjects`. Throws Mismatch, with the rule that was broken and the steps that led there.
void exercise(std::span<const std::uint8_t> input, Subjects& subjects);

}  // namespace midden::props::containers
