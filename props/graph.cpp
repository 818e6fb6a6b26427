#include "props/graph.h"

#include <set>

#include "repro/oracle/midden/layouts.h"

namespace midden::props {
namespace {

constexpr std::uint64_t medium_object_bytes = 256;
constexpr std::uint64_t offset_below_threshold = 2;

std::uint32_t length_of(const NodeSpec& node, const HeapSettings& settings) {
  if (!has_length(node.shape)) return 0;
  const Shape measured = node.shape == Shape::foreign ? Shape::array : node.shape;
  const std::uint64_t fixed = heap_bytes_of(measured, 0);
  const std::uint64_t eight_elements = heap_bytes_of(measured, 8) - fixed;
  const auto filling = [&](std::uint64_t bytes) { return (bytes - fixed) * 8 / eight_elements; };
  // The length at each Threshold, in the order of that enum.
  const std::array<std::uint64_t, threshold_count> lengths{0,
                                                           settings.scan_chunk_elements,
                                                           settings.mark_stack_entries,
                                                           filling(medium_object_bytes),
                                                           filling(settings.large_object_bytes),
                                                           filling(settings.block_bytes)};
  const std::uint64_t threshold = lengths.at(static_cast<std::size_t>(node.near));
  return static_cast<std::uint32_t>(threshold - std::min(threshold, offset_below_threshold) +
                                    node.offset);
}

// Works out a graph's nodes and edges from its GraphSpec.
class GraphBuilder {
 public:
  GraphBuilder(const GraphSpec& spec, const HeapSettings& settings)
      : count_(spec.nodes.size()), chained_(spec.topology == Topology::ephemeron_chain) {
    for (const NodeSpec& node : spec.nodes)
      nodes_.push_back({node.shape, length_of(node, settings), node.kept});
    if (spec.topology == Topology::wide && count_ != 0)
      nodes_[0] = {Shape::array, static_cast<std::uint32_t>(count_), nodes_[0].kept};
    for (std::size_t node = 0; node != count_; ++node) connect(spec, node);
  }

  Steps steps() const {
    constexpr Root holder{RootKind::rooted, 2};
    constexpr Root value{RootKind::stack, 0};
    Steps steps = alloc(Graph::index, Shape::array, count_) +
                  alloc(Graph::kept, Shape::array, chained_ ? 2 * count_ : count_);
    for (std::size_t node = 0; node != count_; ++node) {
      steps += alloc(value, nodes_[node].shape, nodes_[node].length);
      steps += store(Graph::index, node, value);
      if (nodes_[node].kept) steps += store(Graph::kept, node, value);
    }
    for (const auto& [from, slot, to] : edges_) {
      steps += load(holder, Graph::index, from) + load(value, Graph::index, to);
      steps += store(holder, slot, value);
    }
    for (std::size_t node = 0; chained_ && node + 1 < count_; ++node) {
      steps += load(holder, Graph::index, node + 1) + load(value, Graph::index, node);
      steps.push_back({.op = Op::ephemeron, .to = value, .from = value, .with = holder});
      steps += store(Graph::kept, count_ + node, value);
    }
    return steps + drop(holder) + drop(value);
  }

  std::size_t reachable_objects() const {
    std::set<std::size_t> marked;
    for (std::size_t node = 0; node != count_; ++node) {
      if (nodes_[node].kept) mark(node, marked);
    }
    const std::size_t ephemerons = chained_ && count_ != 0 ? count_ - 1 : 0;
    return 1 + ephemerons + marked.size();
  }

 private:
  struct Node {
    Shape shape;
    std::uint32_t length;
    bool kept;
  };
  struct Edge {
    std::size_t from;
    std::size_t slot;
    std::size_t to;
  };

  void connect(const GraphSpec& spec, std::size_t node) {
    const auto& picks = spec.nodes[node].picks;
    switch (spec.topology) {
      case Topology::list:
        if (node + 1 != count_) add_edge(node, picks[0], node + 1);
        break;
      case Topology::cycle: add_edge(node, picks[0], (node + 1) % count_); break;
      case Topology::tree:
        if (node != 0) add_edge((node - 1) / 2, node, node);
        break;
      case Topology::wide: add_edge(0, node, node); break;
      case Topology::dag:
        if (node == 0) break;
        for (const std::uint16_t pick : picks) add_edge(node, pick / count_, pick % node);
        break;
      case Topology::tangle:
        for (const std::uint16_t pick : picks) add_edge(node, pick / count_, pick % count_);
        break;
      case Topology::ephemeron_chain: break;
    }
  }

  // Takes `slot` modulo the node's number of slots, and replaces any edge that was in that slot.
  void add_edge(std::size_t from, std::size_t slot, std::size_t to) {
    const repro::ObjectForm form{kind_of(nodes_[from].shape), nodes_[from].length};
    if (form.slot_count() == 0) return;
    slot %= form.slot_count();
    std::erase_if(edges_, [&](const Edge& edge) { return edge.from == from && edge.slot == slot; });
    edges_.push_back({from, slot, to});
  }

  void mark(std::size_t node, std::set<std::size_t>& marked) const {
    if (!marked.insert(node).second) return;
    if (chained_ && node != 0) mark(node - 1, marked);
    for (const Edge& edge : edges_) {
      if (edge.from == node) mark(edge.to, marked);
    }
  }

  std::size_t count_;
  // A chained graph has no edges. Instead, the second half of the `kept` array holds ephemerons,
  // and ephemeron i has node i + 1 as its key and node i as its value.
  bool chained_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace

Graph::Graph(const GraphSpec& spec, const HeapSettings& settings) : size(spec.nodes.size()) {
  const GraphBuilder builder(spec, settings);
  steps = builder.steps();
  reachable_objects = builder.reachable_objects();
}

}  // namespace midden::props
