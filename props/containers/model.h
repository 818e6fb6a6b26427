// What a vector, a strong map and a weak map should hold, in plain standard containers.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

namespace midden::props::containers {

// The containers are not as the model says.
struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* rule) {
  if (!holds) throw Mismatch(rule);
}

// A word, with a serial number in place of any address.
struct Item {
  std::size_t serial = 0;  // zero: it refers to no object
  std::uint64_t other_bits = 0;

  bool operator==(const Item&) const = default;
};

struct Binding {
  Item key;
  Item value;

  bool operator==(const Binding&) const = default;
};

// A walk that stays open from step to step.
struct OpenWalk {
  std::size_t cursor = 0;  // the real map's
  std::size_t passed = 0;  // how many of the model's bindings lie behind it
  bool lost_a_passed_entry = false;
};

inline constexpr std::size_t walk_count = 3;

struct ModelMap {
  std::optional<Item> get(Item key) const;
  void set(Item key, Item value);
  bool erase(Item key);
  void clear();
  std::optional<Binding> next(OpenWalk& walk) const;

  std::vector<Binding> bindings;  // in the order in which they were added
  std::array<OpenWalk, walk_count> walks{};
};

inline constexpr std::size_t root_count = 4;

struct Model {
  struct Object {
    Item link;
    bool was_key = false;
  };

  // By serial number. Words that are no objects count as reachable.
  std::vector<bool> reachable() const;

  // Only a collection knows when a weak entry goes, so the model follows the `survivors`, once it
  // has checked that they lack none but the dead. Gives the dead.
  std::vector<Binding> follow_weak_deaths(std::span<const Binding> survivors);

  std::vector<Object> objects{1};
  std::array<Item, root_count> roots{};
  std::vector<Item> vector;
  ModelMap strong;
  ModelMap weak;
};

}  // namespace midden::props::containers
