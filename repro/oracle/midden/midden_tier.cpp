#include "repro/oracle/midden/midden_tier.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "repro/oracle/midden/cost_checks.h"
#include "repro/oracle/promises/reclamation.h"
#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

bool refers_strongly(const Node& holder, const Node* target) {
  if (holder.form.kind == Kind::weak) return false;
  const std::span edges =
      holder.form.kind == Kind::ephemeron ? holder.edges.subspan(value_slot) : holder.edges;
  return std::ranges::find(edges, target, &Value::node) != edges.end();
}

// As an untraced promotion does.
void spare_everything(Graph& graph) {
  for (Node* const node : graph.nodes) {
    node->fate = std::max(node->fate, Fate::spared);
    node->due_to_clear = false;
  }
  for (auto& [token, registration] : graph.finalizers) registration.due = registration.queued;
}

}  // namespace

MiddenTier::MiddenTier(const HeapSettings& settings, std::size_t threads, AddressBook& book)
    : settings_(settings),
      book_(book),
      graph_(book.graph()),
      pacing_(settings, threads),
      promotion_(settings) {
  // Protection keeps holes from reuse on purpose.
  if (threads == 1 && settings.protect_fromspace == 0) holes_.emplace(settings.block_bytes);
}

void MiddenTier::on_birth(const PlacedNode& node, Collectable collectable) {
  pacing_.on_birth(node, collectable);
  if (holes_) holes_->on_birth(node);
}

void MiddenTier::on_store(PlacedNode& holder, const Value& value) {
  if (holder.young || holder.remembered || value.node == nullptr || !placed(value.node)->young)
    return;
  holder.remembered = has_owner_barrier(holder.form.kind);
  remembered_slots_ += holder.remembered ? holder.edges.size() : 1;
}

void MiddenTier::on_walk(const event::Walked& walk) const {
  const bool each_once =
      std::ranges::adjacent_find(walk.objects, std::greater_equal()) == walk.objects.end();
  const bool all_known = std::ranges::all_of(
      walk.objects, [this](Address at) { return book_.node_at(at) != nullptr; });
  if (each_once && all_known && walk.objects.size() == graph_.nodes.size()) return;
  violated(Promise::reporting, "wrong-walk", "",
           {fmt::format("a walk of {} objects did not give the heap's {}, each once and in order",
                        walk.objects.size(), graph_.nodes.size())});
}

void MiddenTier::on_explanation(const event::Explained& explanation) {
  const Node& object = book_.object_of(book_.codec().reference_to(explanation.object));
  const Marking without_the_asker(graph_, explanation.thread);
  const bool retained = object.fate == Fate::reachable;
  if (retained == explanation.path.empty()) {
    violated(Promise::reporting, "wrong-explanation", retained ? "no path" : "a path",
             {fmt::format("{} is {}, and the collector says otherwise", describe(object),
                          retained ? "reachable" : "unreachable")});
  }
  if (retained) check_path(explanation);
}

void MiddenTier::check_path(const event::Explained& explanation) const {
  const Node* const first = book_.node_at(explanation.path.front());
  const auto holds_first = [&](const RootValue& root) {
    return root.value.node == first && !root.snapshot.is_asking_for(explanation.thread);
  };
  const auto queues_first = [&](const auto& entry) {
    return entry.second.queued && entry.second.object == first;
  };
  const auto is_no_edge = [&](Address from, Address to) {
    const Node* const target = book_.node_at(to);
    return target == nullptr || !refers_strongly(*book_.node_at(from), target);
  };
  const bool rooted = first != nullptr && (std::ranges::any_of(graph_.roots, holds_first) ||
                                           std::ranges::any_of(graph_.finalizers, queues_first));
  if (rooted && explanation.path.back() == explanation.object &&
      std::ranges::adjacent_find(explanation.path, is_no_edge) == explanation.path.end()) {
    return;
  }
  violated(Promise::reporting, "wrong-explanation", "broken path",
           {"the path does not lead from a root to the object by strong edges"});
}

void MiddenTier::before_cycle(const CycleHeading& cycle, Marking& marking) {
  if (!cycle.is_minor()) return;
  for (PlacedNode* const node : placed_nodes(graph_)) {
    if (!node->young) marking.spare(*node);
  }
}

void MiddenTier::after_cycle(const CycleHeading& cycle, const HeapSnapshot& heap,
                             const HeapView& view, GraphCheck& walk) {
  promotion_.check(graph_, cycle, heap.claims);
  const bool untraced = heap.claims.promotion == Promotion::untraced;
  if (untraced) spare_everything(graph_);
  for (PlacedNode* const node : placed_nodes(graph_)) {
    if (node->seen_as == 0 && (untraced || !node->is_condemned_by(cycle)))
      walk.visit_spared(*node, Promise::weak_order);
  }
  walk.check_ids(Promise::weak_order);
  check_weak_order(walk);
  if (!cycle.is_full_collection()) check_garbage_is_gone(graph_, walk, view, Promise::weak_order);

  const Recount count = recount(graph_, cycle, settings_);
  const FinishedCycle finished{settings_, graph_, cycle, heap, count};
  check_placement(finished);
  check_accounts(finished);
  reclaim_.after_cycle(finished);
  check_memory(finished);
  check_compaction(finished);
  check_work(finished, remembered_slots_);
  pacing_.after_cycle(finished);
  has_young_ = count.young_bytes != 0;
}

void MiddenTier::check_weak_order(const GraphCheck& walk) const {
  for (const Node* const node : graph_.nodes) {
    if (node->fate == Fate::dead) continue;
    if (node->seen_as != 0 && node->seen_cleared != node->due_to_clear) {
      walk.fail_at(*node, Promise::weak_order,
                   node->seen_cleared ? "cleared-too-soon" : "weak-not-cleared",
                   node->seen_cleared ? "it has been cleared" : "it has not been cleared");
    }
    if (node->destroyed) {
      violated(Promise::weak_order, "destroyed-too-soon", "",
               {fmt::format("this cycle must keep {}, and its destructor ran", describe(*node))});
    }
  }
  for (const auto& [token, registration] : graph_.finalizers) {
    if (registration.due || !registration.seen_queued) continue;
    violated(Promise::weak_order, "finalized-too-soon", registration.object->space,
             {fmt::format("this cycle must keep {}, and its finalizer is queued",
                          describe(*registration.object))});
  }
}

void MiddenTier::after_commit(const CycleHeading& cycle) {
  if (holes_ && !cycle.is_minor()) holes_->after_major(graph_);
  remembered_slots_ = 0;
  for (PlacedNode* const node : placed_nodes(graph_)) {
    node->remembered = false;
    if (node->young || !has_young_) continue;
    for (const Value& edge : node->edges) on_store(*node, edge);
  }
}

}  // namespace midden::repro
