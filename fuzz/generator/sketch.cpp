#include "fuzz/generator/sketch.h"

#include <ranges>

namespace midden::fuzz {
namespace {

using repro::Root;
using repro::RootKind;

std::size_t owner_of(Root root, std::size_t thread) {
  return root.kind == RootKind::global ? 0 : thread;
}

}  // namespace

std::vector<std::uint32_t> Sketch::written_slots(std::size_t thread, Root root) const {
  const ObjectIndex holder = at(thread, root);
  std::vector<std::uint32_t> slots;
  for (const Edge& edge : edges_) {
    if (edge.holder == holder) slots.push_back(edge.slot);
  }
  return slots;
}

Sketch::ObjectIndex Sketch::at(std::size_t thread, Root root) const {
  const RootsOfThread& roots = roots_[heap_of_[thread]][owner_of(root, thread)];
  return roots[static_cast<std::size_t>(root.kind)][root.index];
}

void Sketch::assign(std::size_t thread, Root root, ObjectIndex object) {
  RootsOfThread& roots = roots_[heap_of_[thread]][owner_of(root, thread)];
  roots[static_cast<std::size_t>(root.kind)][root.index] = object;
}

void Sketch::detach(std::size_t thread) {
  for (const RootKind kind : {RootKind::rooted, RootKind::stack}) {
    roots_[heap_of_[thread]][thread][static_cast<std::size_t>(kind)] = {};
  }
}

Sketch::ObjectIndex Sketch::make(Object object, std::initializer_list<ObjectIndex> targets) {
  const auto made = static_cast<ObjectIndex>(objects_.size());
  objects_.push_back(object);
  for (std::uint32_t slot = 0; const ObjectIndex target : targets) link(made, slot++, target);
  return made;
}

// One object that points to itself stands for all the nodes of a list or a tree.
Sketch::ObjectIndex Sketch::make_recursive(Object object) {
  const ObjectIndex made = make(object);
  link(made, 0, made);
  return made;
}

void Sketch::link(ObjectIndex holder, std::uint32_t slot, ObjectIndex target) {
  const std::uint32_t slots = objects_[holder].slots;
  if (slots > 0) edges_.push_back({holder, slot % slots, target});
}

Sketch::ObjectIndex Sketch::follow(ObjectIndex holder, std::uint32_t slot) const {
  for (const Edge& edge : std::views::reverse(edges_)) {
    if (edge.holder == holder && edge.slot == slot % objects_[holder].slots) return edge.target;
  }
  return null;
}

}  // namespace midden::fuzz
