// Reads and writes the structs that start with `struct_bytes`, whose size differs if the caller's
// header is older or newer than the library.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>

#include "errors.h"
#include "midden/internal/check.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// A growable struct has no padding. Otherwise a field added in the padding would be read from an
// older caller's uninitialised bytes.
template <class Struct>
concept Growable =
    std::has_unique_object_representations_v<Struct> && offsetof(Struct, struct_bytes) == 0;

// A struct's size in its first release, which is the smallest that a caller may pass.
constexpr std::size_t first_release_bytes(const midden_config* /*config*/) { return 312; }
constexpr std::size_t first_release_bytes(const midden_type_info* /*info*/) { return 104; }
constexpr std::size_t first_release_bytes(const midden_heap_stats* /*stats*/) { return 72; }
static_assert(offsetof(midden_config, on_slow_mutator) == 312 - 8 &&
                  offsetof(midden_type_info, raw_from_byte) == 104 - 8 &&
                  offsetof(midden_heap_stats, nursery_budget_bytes) == 72 - 8,
              "new fields go last");

// Reads a caller's struct. Fields that an older caller lacks keep their `defaults`. Fields that
// only a newer caller has must be zero, because this library would ignore them.
template <Growable Struct>
Struct read_growable(const std::string& name, const Struct* given, Struct defaults) {
  const std::size_t given_bytes = given->struct_bytes;
  // The upper bound stops an uninitialised `struct_bytes` from causing a huge read.
  constexpr std::size_t max_bytes = 4096;
  if (given_bytes < first_release_bytes(given) || given_bytes > max_bytes) {
    throw std::invalid_argument(name + ": struct_bytes is " + std::to_string(given_bytes) +
                                ", and must be sizeof(" + name + ")");
  }
  const std::size_t known_bytes = std::min(given_bytes, sizeof(Struct));
  const std::span unknown =
      std::span(reinterpret_cast<const std::byte*>(given), given_bytes).subspan(known_bytes);
  if (std::ranges::any_of(unknown, [](std::byte byte) { return byte != std::byte{}; })) {
    throw Unsupported(name + ": a field is set that is newer than this library");
  }
  std::memcpy(&defaults, given, known_bytes);
  return defaults;
}

// Writes exactly `wanted_bytes`, with zeros for the fields that only a newer caller has.
template <Growable Struct>
void write_growable(Struct value, Struct* wanted, std::size_t wanted_bytes) {
  MIDDEN_CHECK(wanted_bytes >= first_release_bytes(wanted),
               "struct_bytes is the size of the struct that is to be filled in");
  value.struct_bytes = wanted_bytes;
  std::memset(wanted, 0, wanted_bytes);
  std::memcpy(wanted, &value, std::min(wanted_bytes, sizeof value));
}

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
