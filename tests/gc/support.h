// The small runtime that the collector's tests are written against.

#pragma once

#include <cstddef>
#include <cstdint>

#include "midden/gc.h"

namespace midden::test {

struct Node {
  Member<Node*> next;
  std::uint64_t value;

  static constexpr Layout layout() { return {"Node", {offsetof(Node, next)}}; }
};
inline constexpr std::size_t node_bytes = object_bytes(type_of<Node>, 0);

using Nodes = Array<Member<Node*>>;
using Bytes = Array<std::uint8_t>;

inline constexpr ReferenceEncoding boxed_in_nans{0xfffcULL << 48U, 0xfffcULL << 48U,
                                                 0xffff'ffff'fff8};

// The smallest blocks that every platform allows, and so the most boundaries.
Config small_config();

// Comparable after its object has moved or died.
inline std::uintptr_t address(const void* object) {
  return reinterpret_cast<std::uintptr_t>(object);
}

// Of the whole pages from the one that holds `start`.
std::size_t resident_bytes(std::uintptr_t start, std::size_t bytes);

// Safepoints. Null if there is no room.
Node* make_node(Mutator& mutator, std::uint64_t value);
// Holds the values from `length` down to 1.
Node* make_list(Mutator& mutator, std::size_t length);

// The length of a list whose values count down to 1, or zero if they do not.
std::size_t intact_length(const Node* list);

// A heap, a mutator for the calling thread, and the statistics of the last cycle.
class Runtime : public Observer {
 public:
  explicit Runtime(const Config& config = small_config())
      : heap(observed(config, this)), mutator(heap, "main") {}

  Node* node(std::uint64_t value) { return make_node(mutator, value); }

  CycleStats collect(Collection kind) {
    mutator.collect(kind);
    return last_cycle;
  }
  CycleStats minor() { return collect(Collection::minor); }
  CycleStats major() { return collect(Collection::major); }
  CycleStats compact() { return collect(Collection::compacting); }

  std::uint64_t count(Probe probe) const { return heap.probes()[probe]; }

  Heap heap;
  Mutator mutator;
  CycleStats last_cycle;

 private:
  static Config observed(Config config, Observer* observer) {
    config.observer = observer;
    return config;
  }

  void on_cycle(const CycleStats& cycle) override { last_cycle = cycle; }
};

// Makes `blocks` old blocks of Nodes, and keeps every 16th: work for the next compaction. The kept
// Nodes' values are their indices.
Nodes* make_sparse_blocks(Runtime& runtime, std::size_t blocks);

}  // namespace midden::test
