// A random object graph, described so that rapidcheck can shrink it: any part of a description
// describes a graph too.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "repro/scenario/scenario.h"

namespace midden::props {

enum class Topology : std::uint8_t { list, tree, dag, cycle, wide, tangle, ephemeron_chain };
inline constexpr std::size_t topology_count = 7;

// The sizes at which the collector changes its ways.
enum class Threshold : std::uint8_t {
  none,
  scan_chunk,
  mark_stack,
  medium_object,
  large_object,
  block,
};
inline constexpr std::size_t threshold_count = 6;

struct NodeSpec {
  repro::Shape shape = repro::Shape::pair;
  Threshold near = Threshold::none;
  std::uint8_t offset = 0;               // from just under the threshold, in elements
  std::array<std::uint16_t, 3> picks{};  // choose its slots and its neighbours
  bool kept = false;                     // by a root, once the graph is built
};

struct GraphSpec {
  Topology topology = Topology::list;
  std::vector<NodeSpec> nodes;
};

// A GraphSpec laid out for one heap's settings.
class Graph {
 public:
  // While the graph is built, this root holds an array of all its nodes.
  static constexpr repro::Root index{repro::RootKind::rooted, 0};
  // And this one, from then on, an array with the kept nodes in the same places.
  static constexpr repro::Root kept{repro::RootKind::rooted, 1};

  Graph(const GraphSpec& spec, const repro::HeapSettings& settings);

  std::size_t size() const { return nodes_.size(); }

  // Builds the graph, and leaves `index` in place.
  repro::Steps build() const;
  // The objects that `kept` reaches, itself included.
  std::size_t reachable_objects() const;

 private:
  struct Node {
    repro::Shape shape;
    std::uint32_t length;
    bool kept;
  };
  struct Edge {
    std::uint32_t from;
    std::uint32_t slot;
    std::uint32_t to;
  };

  void connect(const GraphSpec& spec, std::uint32_t node);
  void add_edge(std::uint32_t from, std::uint32_t slot, std::uint32_t to);

  std::vector<Node> nodes_;
  std::vector<Edge> edges_;  // at most one for each slot
  bool chained_;             // ephemeron i, in a slot of `kept`, leads from node i + 1 to node i
};

// Puts node `node` of the array in `array` into `to`.
repro::Step fetch(repro::Root to, repro::Root array, std::size_t node);

}  // namespace midden::props
