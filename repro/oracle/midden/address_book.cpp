#include "repro/oracle/midden/address_book.h"

#include <memory>

#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

std::string_view space_of(const PlacedNode& node) {
  if (is_non_moving(node.form.kind)) return "non-moving";
  if (node.large) return node.young ? "large young" : "large old";
  return node.young ? "young" : "old";
}

}  // namespace

PlacedNode& AddressBook::add(ObjectForm form, const Imprint& imprint) {
  const Address address = codec_.address_in(imprint.birth_word);
  const auto [entry, fresh] = by_address_.try_emplace(address);
  if (!fresh) {
    violated(Promise::integrity, "allocated-twice", entry->second->space,
             {fmt::format("a new {} was put at {:#x}, where {} is", name_of(form.kind), address,
                          *entry->second)});
  }
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  const std::size_t slots = form.slot_count();
  const std::span edges(slots != 0 ? allocator.allocate_object<Value>(slots) : nullptr, slots);
  std::ranges::uninitialized_value_construct(edges);
  const std::size_t bytes = heap_bytes_of(form);
  PlacedNode& node = *allocator.new_object<PlacedNode>(
      Node{form, imprint.serial, edges, address, {}}, imprint.birth_word, bytes,
      is_born_young(form.kind, settings_), bytes > settings_.large_object_bytes);
  node.space = space_of(node);
  graph_.nodes.push_back(entry->second = &node);
  return node;
}

PlacedNode* AddressBook::node_at(Address address) const {
  const auto found = by_address_.find(address);
  return found != by_address_.end() ? found->second : nullptr;
}

Value AddressBook::value_of(RawWord word) const {
  if (codec_.heap_address_in(word) == 0) return {nullptr, word};
  return {&object_of(word), word & ~codec_.address_mask};
}

PlacedNode& AddressBook::object_of(RawWord word) const {
  PlacedNode* const node = node_at(codec_.address_in(word));
  violated_if(node == nullptr, Promise::integrity, "stale-reference", "",
              "the program holds {:#x}, where no object starts", word);
  return *node;
}

std::uint64_t AddressBook::commit_cycle() {
  std::uint64_t moved = 0;
  // Remove all the old addresses before adding any new one, because an object may have moved to
  // where another was.
  for (const PlacedNode* const node : placed_nodes(graph_)) {
    if (node->has_moved()) by_address_.erase(node->address());
  }
  for (PlacedNode* const node : placed_nodes(graph_)) {
    if (node->address_after() == 0) continue;
    if (node->has_moved()) by_address_.emplace(node->address_after(), node);
    if (node->has_moved()) ++moved;
    node->young = node->young_after;
    if (node->young) ++node->age;
    node->space = space_of(*node);
  }
  graph_.commit_cycle([this](Node& gone) {
    std::pmr::polymorphic_allocator<> allocator(&memory_);
    if (!gone.edges.empty()) allocator.deallocate_object(gone.edges.data(), gone.edges.size());
    allocator.delete_object(placed(&gone));
  });
  return moved;
}

}  // namespace midden::repro
