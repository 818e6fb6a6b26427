// ConcreteLogic runs the protocol on the values of one real heap. models/relocation/state.h
// describes what a Logic must provide.

#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "models/relocation/rules.h"
#include "models/relocation/vocabulary.h"

namespace midden::models {

// A map that stores only the entries whose values are not the default.
template <class K, class V>
class SparseMap {
 public:
  V operator[](K key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? found->second : V{};
  }

  void set(K key, V value) {
    if (value == V{}) {
      entries_.erase(key);
    } else {
      entries_[key] = value;
    }
  }

  void clear() { entries_.clear(); }

  bool all(auto holds) const {
    return std::ranges::all_of(entries_,
                               [&](const auto& entry) { return holds(entry.first, entry.second); });
  }

  void change_each(auto changed) {
    for (auto& [key, value] : entries_) value = changed(key, value);
    std::erase_if(entries_, [](const auto& entry) { return entry.second == V{}; });
  }

  // Returns a sorted copy of the stored keys, so the caller may change the map while it iterates.
  std::vector<K> keys() const {
    std::vector<K> all;
    all.reserve(entries_.size());
    for (const auto& [key, value] : entries_) all.push_back(key);
    std::ranges::sort(all);
    return all;
  }

 private:
  std::unordered_map<K, V> entries_;
};

// Thrown by a step that the protocol does not allow.
struct BrokenRule {
  Rule rule;
};

struct ConcreteLogic {
  template <class T>
  using Value = T;
  template <class K, class V>
  using Map = SparseMap<K, V>;

  template <class T>
  static T choose(bool condition, std::type_identity_t<T> then, T otherwise) {
    return condition ? then : otherwise;
  }

  Block block_of(Address at) const { return Block{fmt::underlying(at) / block_bytes}; }

  static void require(Rule rule, bool holds) {
    if (!holds) throw BrokenRule{rule};
  }

  std::uint64_t block_bytes;
};

}  // namespace midden::models
