#include "repro/shadow/graph.h"

#include <fmt/format.h>

#include <memory>

#include "repro/shadow/violation.h"

namespace midden::repro {

Graph::Graph(const HeapSettings& settings)
    : codec_(WordCodec::of(settings.encoding)), large_object_bytes_(settings.large_object_bytes) {}

Node& Graph::add(ObjectForm form, const Imprint& imprint) {
  const Address address = codec_.address_in(imprint.birth_word);
  const auto [entry, fresh] = by_address_.try_emplace(address);
  if (!fresh) {
    violated("allocated-twice", space_of(*entry->second),
             {fmt::format("a new {} was put at {:#x}, where {} is", name_of(form.kind), address,
                          describe(*entry->second))});
  }
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  const std::size_t slots = form.slot_count();
  const std::span edges(slots != 0 ? allocator.allocate_object<Value>(slots) : nullptr, slots);
  std::ranges::uninitialized_value_construct(edges);
  const std::size_t bytes = form.heap_bytes();
  entry->second =
      allocator.new_object<Node>(Node{form, imprint, address, bytes, edges,
                                      !is_non_moving(form.kind), bytes > large_object_bytes_});
  return *nodes_.emplace_back(entry->second);
}

Node* Graph::node_at(Address address) const {
  const auto found = by_address_.find(address);
  return found != by_address_.end() ? found->second : nullptr;
}

Value Graph::value_of(RawWord word) const {
  if (codec_.heap_address_in(word) == 0) return {nullptr, word};
  return {&object_of(word), word & ~codec_.address_mask};
}

Node& Graph::object_of(RawWord word) const {
  Node* const node = node_at(codec_.address_in(word));
  if (node == nullptr) {
    violated("stale-reference", "",
             {fmt::format("the program holds {:#x}, where no object starts", word)});
  }
  return *node;
}

void Graph::commit_cycle() {
  // All leave the index before any comes back, as one may have moved to where another was.
  for (const Node* const node : nodes_) {
    if (node->address_after != node->address) by_address_.erase(node->address);
  }
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  std::erase_if(nodes_, [&](Node* node) {
    if (node->fate == Fate::dead) {
      if (node->id != IdValue{}) ids[node->id] = nullptr;
      if (!node->edges.empty()) allocator.deallocate_object(node->edges.data(), node->edges.size());
      allocator.delete_object(node);
      return true;
    }
    if (node->address_after != node->address) by_address_.emplace(node->address_after, node);
    node->address = node->address_after;
    node->young = node->young_after;
    if (node->young) ++node->age;
    return false;
  });
}

std::string space_of(const Node& node) {
  if (is_non_moving(node.form.kind)) return "non-moving";
  return fmt::format("{}{}", node.large ? "large " : "", node.young ? "young" : "old");
}

std::string describe(const Node& node) {
  const bool sized = !is_weak(node.form.kind) && has_length(static_cast<Shape>(node.form.kind));
  return fmt::format("#{} ({}, {}{})", node.imprint.serial, space_of(node), name_of(node.form.kind),
                     sized ? fmt::format(" of {}", node.form.length) : "");
}

}  // namespace midden::repro
