#include "props/graph.h"

#include <algorithm>

#include "repro/oracle/midden/layouts.h"

namespace midden::props {
namespace {

using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Shape;

constexpr Root holder_root{RootKind::rooted, 2};
constexpr Root value_root{RootKind::stack, 0};

constexpr std::uint64_t medium_object_bytes = 256;
constexpr std::uint64_t offset_below_threshold = 2;

std::uint32_t length_of(const NodeSpec& node, const repro::HeapSettings& settings) {
  if (!has_length(node.shape)) return 0;
  const Shape measured = node.shape == Shape::foreign ? Shape::array : node.shape;
  const std::uint64_t fixed = heap_bytes_of(measured, 0);
  const std::uint64_t eight_elements = heap_bytes_of(measured, 8) - fixed;
  const auto filling = [&](std::uint64_t bytes) { return (bytes - fixed) * 8 / eight_elements; };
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

}  // namespace

repro::Step fetch(Root to, Root array, std::size_t node) {
  return {.op = Op::load, .to = to, .from = array, .slot = static_cast<std::uint32_t>(node)};
}

Graph::Graph(const GraphSpec& spec, const repro::HeapSettings& settings)
    : chained_(spec.topology == Topology::ephemeron_chain) {
  for (const NodeSpec& node : spec.nodes)
    nodes_.push_back({node.shape, length_of(node, settings), node.kept});
  if (spec.topology == Topology::wide && !nodes_.empty()) {
    nodes_[0] = {Shape::array, static_cast<std::uint32_t>(size()), nodes_[0].kept};
  }
  for (std::uint32_t node = 0; node != size(); ++node) connect(spec, node);
}

void Graph::connect(const GraphSpec& spec, std::uint32_t node) {
  const auto count = static_cast<std::uint32_t>(size());
  const auto& picks = spec.nodes[node].picks;
  switch (spec.topology) {
    case Topology::list:
      if (node + 1 != count) add_edge(node, picks[0], node + 1);
      break;
    case Topology::cycle: add_edge(node, picks[0], (node + 1) % count); break;
    case Topology::tree:
      if (node != 0) add_edge((node - 1) / 2, node, node);
      break;
    case Topology::wide: add_edge(0, node, node); break;
    case Topology::dag:
      for (const std::uint16_t pick : picks) {
        if (node != 0) add_edge(node, pick / count, pick % node);
      }
      break;
    case Topology::tangle:
      for (const std::uint16_t pick : picks) add_edge(node, pick / count, pick % count);
      break;
    case Topology::ephemeron_chain: break;
  }
}

void Graph::add_edge(std::uint32_t from, std::uint32_t slot, std::uint32_t to) {
  const std::size_t slots =
      repro::ObjectForm{kind_of(nodes_[from].shape), nodes_[from].length}.slot_count();
  if (slots == 0) return;
  slot = static_cast<std::uint32_t>(slot % slots);
  std::erase_if(edges_, [&](const Edge& edge) { return edge.from == from && edge.slot == slot; });
  edges_.push_back({from, slot, to});
}

repro::Steps Graph::build() const {
  const auto count = static_cast<std::uint32_t>(size());
  repro::Steps steps{
      {.op = Op::alloc, .to = index, .shape = Shape::array, .length = count},
      {.op = Op::alloc, .to = kept, .shape = Shape::array, .length = chained_ ? 2 * count : count}};
  for (std::uint32_t node = 0; node != count; ++node) {
    steps.push_back({.op = Op::alloc,
                     .to = value_root,
                     .shape = nodes_[node].shape,
                     .length = nodes_[node].length});
    steps.push_back({.op = Op::store, .to = index, .from = value_root, .slot = node});
    if (nodes_[node].kept)
      steps.push_back({.op = Op::store, .to = kept, .from = value_root, .slot = node});
  }
  for (const Edge& edge : edges_) {
    steps.push_back(fetch(holder_root, index, edge.from));
    steps.push_back(fetch(value_root, index, edge.to));
    steps.push_back({.op = Op::store, .to = holder_root, .from = value_root, .slot = edge.slot});
  }
  for (std::uint32_t node = 0; chained_ && node + 1 < count; ++node) {
    steps.push_back(fetch(holder_root, index, node + 1));
    steps.push_back(fetch(value_root, index, node));
    steps.push_back(
        {.op = Op::ephemeron, .to = value_root, .from = value_root, .with = holder_root});
    steps.push_back({.op = Op::store, .to = kept, .from = value_root, .slot = count + node});
  }
  steps.push_back({.op = Op::drop, .to = holder_root});
  steps.push_back({.op = Op::drop, .to = value_root});
  return steps;
}

std::size_t Graph::reachable_objects() const {
  std::vector<bool> reached(size());
  std::vector<std::uint32_t> pending;
  const auto reach = [&](std::uint32_t node) {
    if (!reached[node]) pending.push_back(node);
    reached[node] = true;
  };
  for (std::uint32_t node = 0; node != size(); ++node) {
    if (nodes_[node].kept) reach(node);
  }
  while (!pending.empty()) {
    const std::uint32_t node = pending.back();
    pending.pop_back();
    if (chained_ && node != 0) reach(node - 1);
    for (const Edge& edge : edges_) {
      if (edge.from == node) reach(edge.to);
    }
  }
  const std::size_t ephemerons = chained_ && size() != 0 ? size() - 1 : 0;
  return 1 + ephemerons + static_cast<std::size_t>(std::ranges::count(reached, true));
}

}  // namespace midden::props
