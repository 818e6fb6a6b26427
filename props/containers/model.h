// The model: what a vector, a strong map and a weak map should hold, kept in standard containers.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace midden::props::containers {

inline constexpr std::size_t root_count = 4;
inline constexpr std::size_t walk_count = 3;

// The model's form of a word. It names an object by serial number, so it is unchanged by a move.
struct Item {
  std::size_t serial = 0;        // zero if the word refers to no object
  std::uint64_t other_bits = 0;  // the word without its address

  bool operator==(const Item&) const = default;
};

// An entry of a map.
struct Binding {
  Item key;
  Item value;

  bool operator==(const Binding&) const = default;
};

// An iteration over a map that stays open while other steps change the map.
struct OpenWalk {
  std::size_t cursor = 0;            // the position in the real map
  std::size_t passed = 0;            // the position in the model's bindings
  bool lost_a_passed_entry = false;  // an entry that the walk had passed has since been erased
};

struct ModelMap {
  std::optional<Item> get(Item key) const {
    const auto found = std::ranges::find(bindings, key, &Binding::key);
    return found != bindings.end() ? std::optional(found->value) : std::nullopt;
  }

  void set(Item key, Item value) {
    const auto found = std::ranges::find(bindings, key, &Binding::key);
    if (found == bindings.end()) return bindings.push_back({key, value});
    found->value = value;
  }

  bool erase(Item key) {
    const auto found = std::ranges::find(bindings, key, &Binding::key);
    if (found == bindings.end()) return false;
    for (OpenWalk& walk : walks) {
      if (std::cmp_greater_equal(found - bindings.begin(), walk.passed)) continue;
      --walk.passed;
      walk.lost_a_passed_entry = true;
    }
    bindings.erase(found);
    return true;
  }

  void clear() {
    while (!bindings.empty()) erase(bindings.back().key);
  }

  std::optional<Binding> next(OpenWalk& walk) const {
    return walk.passed != bindings.size() ? std::optional(bindings[walk.passed++]) : std::nullopt;
  }

  std::vector<Binding> bindings;  // in the order in which they were added
  std::array<OpenWalk, walk_count> walks{};
};

struct Model {
  struct Object {
    Item link;             // the object's one slot
    bool was_key = false;  // a map has had it as a key, so it must have an ID
  };

  // Returns whether each object is reachable, by serial number. Serial zero counts as reachable,
  // because a weak entry whose key is not an object never dies.
  std::vector<bool> reachable() const {
    std::vector<bool> reached(objects.size());
    reached[0] = true;
    bool grew = false;
    const auto reach = [&](Item item) {
      for (; !reached[item.serial]; item = objects[item.serial].link)
        reached[item.serial] = grew = true;
    };

    std::ranges::for_each(roots, reach);
    std::ranges::for_each(vector, reach);
    std::ranges::for_each(strong.bindings, reach, &Binding::key);
    std::ranges::for_each(strong.bindings, reach, &Binding::value);
    // A weak entry's value may reach another entry's key, so repeat until nothing new is reached.
    do {
      grew = false;
      for (const Binding& binding : weak.bindings) {
        if (reached[binding.key.serial]) reach(binding.value);
      }
    } while (grew);
    return reached;
  }

  std::vector<Object> objects{1};  // indexed by serial number
  std::array<Item, root_count> roots{};
  std::vector<Item> vector;
  ModelMap strong;
  ModelMap weak;
};

}  // namespace midden::props::containers
