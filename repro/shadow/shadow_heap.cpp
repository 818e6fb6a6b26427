// The shadow heap's part in a pause. shadow_events.cpp has what happens in between.

#include "repro/shadow/shadow_heap.h"

#include "repro/shadow/cost_checks.h"
#include "repro/shadow/graph_check.h"

namespace midden::repro {

void ShadowHeap::on_world_stopped(std::span<const RootSighting> roots) {
  graph_.roots.clear();
  for (const RootSighting& root : roots) graph_.roots.push_back({root, graph_.value_of(root.word)});
}

void ShadowHeap::before_cycle(const CycleHeading& cycle) {
  cycle_ = cycle;
  pacing_.before_cycle(cycle);
  prediction_ = std::make_unique<Prediction>(graph_, cycle);
}

Recount ShadowHeap::after_cycle(const HeapSighting& heap) {
  const bool untraced = heap.claims.treatment == Treatment::untraced;
  if (!untraced) prediction_->follow_weak_order();
  promotion_.check(graph_, cycle_, heap.claims);
  if (untraced) prediction_->spare_all();
  check_graph(graph_, cycle_, heap);
  const Recount count = recount(graph_, cycle_, settings_);
  const FinishedCycle cycle{settings_, graph_, cycle_, heap, count};
  check_placement(cycle);
  check_ids(cycle);
  check_destructors(graph_, heap.destroyed);
  check_accounts(cycle);
  reclaim_.after_cycle(cycle);
  check_memory(cycle);
  check_compaction(cycle);
  check_work(cycle, remembered_slots_);
  pacing_.after_cycle(cycle);

  graph_.commit_cycle();
  if (holes_ && !cycle_.is_minor()) holes_->after_major(graph_);
  remembered_slots_ = 0;
  for (Node* const node : graph_.nodes()) {
    node->remembered = false;
    if (node->young || count.young_bytes == 0) continue;
    for (const Value& edge : node->edges) note_if_remembered(*node, edge);
  }

  for (const std::uint64_t number :
       {std::uint64_t{static_cast<std::uint8_t>(cycle_.kind)}, count.input_bytes,
        count.survived_bytes, count.promoted_bytes, count.objects_moved, count.blocks}) {
    digest_.add(number);
  }
  return count;
}

void ShadowHeap::after_teardown(std::vector<std::uint64_t> destroyed) {
  for (Node* const node : graph_.nodes()) node->fate = Fate::dead;
  check_destructors(graph_, std::move(destroyed));
}

void ShadowHeap::note_if_remembered(Node& holder, const Value& value) {
  if (holder.young || holder.remembered || value.node == nullptr || !value.node->young) return;
  holder.remembered = has_owner_barrier(holder.form.kind);
  remembered_slots_ += holder.remembered ? holder.edges.size() : 1;
}

}  // namespace midden::repro
