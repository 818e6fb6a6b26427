// The Logic in which the protocol's values are those of one real heap.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "models/relocation/vocabulary.h"

namespace midden::models {

// Holds only the entries that are not the default.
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

  template <class Predicate>
  bool all(Predicate holds) const {
    return std::ranges::all_of(entries_,
                               [&](const auto& entry) { return holds(entry.first, entry.second); });
  }

  template <class Function>
  void change_each(Function changed) {
    for (auto& [key, value] : entries_) value = changed(key, value);
    std::erase_if(entries_, [](const auto& entry) { return entry.second == V{}; });
  }

  // Sorted.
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

using StepCounts = std::array<std::uint64_t, step_count>;

// Thrown by a step that the protocol does not allow.
struct BrokenRule {
  Step step;
  Rule rule;
};

class ConcreteLogic {
 public:
  template <class T>
  using Value = T;
  template <class K, class V>
  using Map = SparseMap<K, V>;

  explicit ConcreteLogic(std::uint64_t block_bytes) : block_bytes_(block_bytes) {}

  template <class T>
  static T choose(bool condition, std::type_identity_t<T> then, T otherwise) {
    return condition ? then : otherwise;
  }

  Block block_of(Address at) const { return Block{static_cast<std::uint64_t>(at) / block_bytes_}; }

  void begin(Step step) {
    step_ = step;
    ++counts_.at(static_cast<std::size_t>(step));
  }
  void require(Rule rule, bool holds) const {
    if (!holds) throw BrokenRule{step_, rule};
  }

  const StepCounts& counts() const { return counts_; }

 private:
  std::uint64_t block_bytes_;
  Step step_{};
  StepCounts counts_{};
};

}  // namespace midden::models
