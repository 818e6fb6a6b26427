#include "repro/oracle/safety/graph_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "repro/oracle/violation.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

// Origins are numbered: these, and then the roots.
constexpr auto origin_kinds = std::to_array({"finalizer queue", "ID table", "old generation"});
constexpr std::size_t queue_origin = 0;
constexpr std::size_t id_origin = 1;
constexpr std::size_t spared_origin = 2;
constexpr std::size_t first_root_origin = origin_kinds.size();

constexpr std::size_t max_path_shown = 6;

bool may_die(const Node* node) { return node != nullptr && node->fate != Fate::reachable; }

}  // namespace

void GraphCheck::run() {
  for (Node* const node : graph_.nodes) {
    if (is_weak(node->form.kind) && may_die(node->edges[key_slot].node))
      node->may_be_cleared = true;
  }
  for (std::size_t i = 0; i != graph_.roots.size(); ++i) {
    follow({nullptr, first_root_origin + i}, graph_.roots[i].value, heap_.load_root(i));
  }
  drain();
  follow_queue();
  follow_ids();
  check_ids(Promise::identity);
  note_destructors(graph_, heap_.destroyed());
}

void GraphCheck::visit_spared(Node& node, Promise promise) {
  least_promise_ = promise;
  arrive({nullptr, spared_origin}, node, node.reference);
  drain();
}

void GraphCheck::follow_queue() {
  for (const QueuedSnapshot& queued : heap_.queued_finalizers()) {
    const auto known = graph_.finalizers.find(queued.token);
    if (known == graph_.finalizers.end() || std::exchange(known->second.seen_queued, true)) {
      violated(Promise::finalization, "finalizer-repeated", "",
               {"a finalizer is queued that has run, was cancelled or is queued already"});
    }
    Node& object = *known->second.object;
    if (!known->second.queued && !may_die(&object)) {
      violated(Promise::finalization, "finalized-too-soon", object.space,
               {fmt::format("{} is reachable, and its finalizer is queued", describe(object))});
    }
    arrive({nullptr, queue_origin}, object, queued.object);
  }
  for (const auto& [token, registration] : graph_.finalizers) {
    if (!registration.queued || registration.seen_queued) continue;
    violated(Promise::finalization, "finalizer-not-queued", "",
             {fmt::format("the finalizer of {} has left the queue, and has not run",
                          describe(*registration.object))});
  }
  drain();
}

void GraphCheck::follow_ids() {
  for (Node* const node : graph_.nodes) {
    if (node->id == IdValue{}) continue;
    const Reference found = found_by_id_.emplace_back(node, heap_.find(node->id)).second;
    if (found == 0 || node->seen_as != 0) continue;
    arrive({nullptr, id_origin}, *node, found);
    drain();
  }
}

void GraphCheck::check_ids(Promise promise) const {
  for (const auto& [node, found] : found_by_id_) {
    if (found != node->seen_as) {
      violated(promise, "lost-id", node->space,
               {fmt::format("the ID of {} should find {:#x}, and finds {:#x}", describe(*node),
                            node->seen_as, found)});
    }
    if (promise == Promise::identity && found != 0 && heap_.peek_id(found) != node->id) {
      violated(promise, "changed-id", node->space,
               {fmt::format("{} no longer has its ID", describe(*node))});
    }
  }
}

void GraphCheck::drain() {
  while (!pending_.empty()) {
    Node& node = *pending_.back();
    pending_.pop_back();
    const bool cleared = is_cleared(node);
    for (std::size_t slot = 0; slot != node.edges.size(); ++slot)
      follow({&node, slot}, cleared ? Value{} : node.edges[slot], heap_.load(node, slot));
  }
}

bool GraphCheck::is_cleared(Node& cell) const {
  return cell.seen_cleared = cell.may_be_cleared && heap_.load(cell, key_slot) == 0;
}

void GraphCheck::follow(Edge edge, const Value& expected, RawWord word) {
  const bool weak = edge.holder != nullptr && is_weak(edge.holder->form.kind);
  const Promise promise = weak ? Promise::weakness : Promise::integrity;
  if (expected.node == nullptr) {
    if (word == expected.bits) return;
    fail(promise, weak ? "weak-not-cleared" : "changed-word", edge, nullptr,
         fmt::format("it should hold {:#x}, and holds {:#x}", expected.bits, word));
  }
  if (word == 0) {
    fail(promise, weak ? "cleared-too-soon" : "lost-object", edge, expected.node,
         "it has been cleared");
  }
  if ((word & ~reference_mask_) != expected.bits) {
    fail(Promise::integrity, "lost-tag", edge, expected.node,
         fmt::format("its tag was {:#x}, and it holds {:#x}", expected.bits, word));
  }
  arrive(edge, *expected.node, word & reference_mask_);
}

void GraphCheck::arrive(Edge edge, Node& node, Reference reference) {
  if (node.seen_as == reference && reference != 0) return;
  const Presence presence = heap_.look_for(node, reference);
  if (presence < Presence::damaged) fail_to_find(edge, node, reference, presence);
  if (node.seen_as != 0) {
    fail(Promise::integrity, "duplicated-object", edge, &node,
         fmt::format("there is one copy at {:#x} and another at {:#x}", node.seen_as, reference));
  }
  if (presence == Presence::damaged) {
    fail(Promise::integrity, "corrupt-payload", edge, &node,
         "its length or its raw words have changed");
  }
  const bool is_fixed = node.pinned || is_non_moving(node.form.kind);
  if (is_fixed && node.reference != 0 && reference != node.reference) {
    violated(least_promise_, "moved-object", node.pinned ? "pinned" : "non-moving",
             {fmt::format("{} may not move, and moved from {:#x} to {:#x}", describe(node),
                          node.reference, reference)});
  }
  node.seen_as = reference;
  node.holder = edge.holder;
  node.position = edge.position;
  pending_.push_back(&node);
}

void GraphCheck::fail_to_find(Edge edge, const Node& node, Reference reference,
                              Presence presence) const {
  std::string detail =
      fmt::format("it {} {:#x}, where the cycle left {}",
                  reference == node.reference ? "still holds" : "now holds", reference,
                  presence == Presence::another ? "another object" : "no object");
  if (edge.holder == nullptr && edge.position == id_origin) {
    violated(Promise::identity, "id-outlived-object", node.space,
             {"the ID of " + describe(node), std::move(detail)});
  }
  if (edge.holder != nullptr && edge.holder->may_be_cleared && edge.position == key_slot)
    fail(Promise::weakness, "weak-not-cleared", edge, &node, std::move(detail));
  fail(Promise::integrity, "lost-object", edge, &node, std::move(detail));
}

std::string GraphCheck::origin_kind(std::size_t origin) const {
  if (origin < first_root_origin) return origin_kinds.at(origin);
  const RootSnapshot& root = graph_.roots[origin - first_root_origin].snapshot;
  if (root.role != RootSnapshot::Role::named || root.name.kind == RootKind::rooted) return "rooted";
  return std::string(root_kind_names.at(static_cast<std::size_t>(root.name.kind)));
}

std::string GraphCheck::origin_name(std::size_t origin) const {
  if (origin < first_root_origin) return "the " + origin_kind(origin);
  const RootSnapshot& root = graph_.roots[origin - first_root_origin].snapshot;
  if (root.role != RootSnapshot::Role::named)
    return fmt::format("a step's own root in thread {}", root.thread);
  const std::string name = "root " + print_root(root.name);
  return root.name.kind == RootKind::global ? name
                                            : fmt::format("{} of thread {}", name, root.thread);
}

std::string GraphCheck::path_to(Edge edge) const {
  std::string path;
  std::size_t hops = 0;
  for (; edge.holder != nullptr; edge = {edge.holder->holder, edge.holder->position}) {
    if (++hops <= max_path_shown)
      path.insert(0, fmt::format(" -> {} slot {}", describe(*edge.holder), edge.position));
  }
  if (hops > max_path_shown) path.insert(0, fmt::format(" -> ({} more)", hops - max_path_shown));
  return origin_name(edge.position) + path;
}

std::string GraphCheck::circumstances_of(Edge edge) const {
  if (edge.holder == nullptr) return origin_kind(edge.position);
  const Kind kind = edge.holder->form.kind;
  const std::string_view edge_kind = is_traced_by_callback(kind) ? "traced" : "slot";
  return fmt::format("{} {}", is_weak(kind) ? name_of(kind) : edge_kind, edge.holder->space);
}

void GraphCheck::fail_at(const Node& cell, Promise promise, std::string_view invariant,
                         std::string detail) const {
  fail(promise, invariant, {&cell, key_slot}, cell.edges[key_slot].node, std::move(detail));
}

void GraphCheck::fail(Promise promise, std::string_view invariant, Edge edge, const Node* target,
                      std::string detail) const {
  violated(
      std::max(promise, least_promise_), invariant, circumstances_of(edge),
      {path_to(edge) + (target != nullptr ? " -> " + describe(*target) : ""), std::move(detail)});
}

void note_destructors(Graph& graph, std::span<const std::uint64_t> serials) {
  if (serials.empty()) return;
  std::vector<std::uint64_t> sorted(serials.begin(), serials.end());
  std::ranges::sort(sorted);
  std::size_t known = 0;
  for (Node* const node : graph.nodes) {
    if (!has_destructor(node->form.kind) || !std::ranges::binary_search(sorted, node->serial))
      continue;
    if (node->seen_as != 0) {
      violated(Promise::finalization, "destroyed-too-soon", "",
               {fmt::format("{} is live, and its destructor ran", describe(*node))});
    }
    if (!std::exchange(node->destroyed, true)) ++known;
  }
  if (known == sorted.size()) return;
  violated(Promise::finalization, "destructor-repeated", "",
           {fmt::format("{} destructors ran for {} objects", sorted.size(), known)});
}

}  // namespace midden::repro
