#include "fuzz/generator/sketch.h"

#include <ranges>

namespace midden::fuzz {
namespace {

using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Shape;
using Kind = Sketch::Kind;

constexpr Sketch::Object weak_reference{Kind::readable, 1};
constexpr Sketch::Object ephemeron{Kind::writable, 2};

Sketch::Object object_of(Shape shape, std::uint32_t length) {
  switch (shape) {
    case Shape::leaf:
    case Shape::bytes: return {Kind::object, 0};
    case Shape::pair: return {Kind::writable, 2};
    case Shape::record: return {Kind::writable, 3};
    case Shape::wide: return {Kind::writable, 4};
    case Shape::table: return {Kind::writable, 1 + 2 * length};
    case Shape::traced:
    case Shape::foreign: return {length == 0 ? Kind::object : Kind::writable, length};
    case Shape::tuple: length = repro::tuple_slots(length); break;
    case Shape::array:
    case Shape::mortal:
    case Shape::anchored: break;
  }
  return {length == 0 ? Kind::object : Kind::array, length};
}

std::size_t owner_of(Root root, std::size_t thread) {
  return root.kind == RootKind::global ? 0 : thread;
}

}  // namespace

void Sketch::apply(std::size_t thread, const repro::Step& step) {
  const ObjectIndex to = at(thread, step.to);
  const ObjectIndex from = at(thread, step.from);
  const ObjectIndex with = at(thread, step.with);
  const Object shaped = object_of(step.shape, step.length);
  const auto yield = [&](ObjectIndex result) { assign(thread, step.to, result); };

  switch (step.op) {
    case Op::alloc: yield(make(shaped)); break;
    case Op::move: yield(from); break;
    case Op::drop:
    case Op::release:
    case Op::explain: yield(null); break;
    // These values need not be heap objects. They count as objects here, so that later steps store
    // them, tag them and use them as keys.
    case Op::immediate:
    case Op::external_object:
    case Op::find: yield(make({Kind::object, 0})); break;
    case Op::store:
    case Op::ring:
    case Op::cas: link(to, step.slot, from); break;
    case Op::copy: link(to, step.slot, follow(from, step.from_slot)); break;
    case Op::load: yield(follow(from, step.slot)); break;
    case Op::bush:
    case Op::list: yield(make_recursive(shaped)); break;
    case Op::tree: yield(make_recursive(object_of(Shape::pair, 0))); break;
    case Op::fill: link(to, 0, make(shaped)); break;
    case Op::chain: yield(make(object_of(Shape::array, step.count), {make(ephemeron)})); break;
    case Op::weak: yield(make(weak_reference, {from})); break;
    case Op::ephemeron: yield(make(ephemeron, {with, from})); break;
    case Op::exit_thread:
    case Op::detach: detach(thread); break;
    case Op::destroy_heap: roots_[heap_of_[thread]] = {}; break;
    case Op::attach:
      detach(thread);
      heap_of_[thread] = step.count;
      break;
    default: break;
  }
}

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
