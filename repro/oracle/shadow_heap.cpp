// The shadow heap's part in a pause. shadow_events.cpp has what happens in between.

#include "repro/oracle/shadow_heap.h"

#include "repro/oracle/midden/stopped_heap.h"
#include "repro/oracle/promises/reclamation.h"

namespace midden::repro {

ShadowHeap::ShadowHeap(const HeapSettings& settings, std::size_t threads, Tier judged)
    : judged_(judged), book_(settings) {
  if (judged == Tier::midden) midden_.emplace(settings, threads, book_);
}

void ShadowHeap::on_world_stopped(std::span<const RootSnapshot> roots) {
  graph_.roots.clear();
  for (const RootSnapshot& root : roots) graph_.roots.push_back({root, book_.value_of(root.word)});
}

void ShadowHeap::before_cycle(const CycleHeading& cycle) {
  cycle_ = cycle;
  Marking marking(graph_);
  if (midden_) midden_->before_cycle(cycle, marking);
  marking.follow_weak_order();
}

std::uint64_t ShadowHeap::after_cycle(const HeapSnapshot& heap) {
  StoppedHeap view(heap, book_.codec());
  GraphCheck walk(graph_, view);
  walk.run();
  if (judged_ >= Tier::promises && cycle_.is_full_collection())
    check_garbage_is_gone(graph_, walk, view, Promise::reclamation);
  if (midden_) midden_->after_cycle(cycle_, heap, view, walk);

  std::uint64_t moved = 0;
  for (const PlacedNode* const node : placed_nodes(graph_)) {
    if (node->address_after() != 0 && node->has_moved()) ++moved;
  }
  book_.commit_cycle();
  if (midden_) midden_->after_commit(cycle_);

  const CycleStats& claims = heap.claims;
  for (const std::uint64_t number :
       {std::uint64_t{static_cast<std::uint8_t>(cycle_.kind)}, claims.input_bytes,
        claims.survived_bytes, claims.promoted_bytes, moved, claims.heap.used_block_bytes}) {
    digest_.add(number);
  }
  return moved;
}

void ShadowHeap::before_resume() {
  if (midden_) midden_->pacing().before_resume();
}

void ShadowHeap::after_teardown(std::span<const std::uint64_t> destroyed) {
  for (Node* const node : graph_.nodes) {
    node->fate = Fate::dead;
    node->seen_as = 0;
  }
  note_destructors(graph_, destroyed);
  if (judged_ >= Tier::promises) check_destructors_ran(graph_, Promise::reclamation);
}

}  // namespace midden::repro
