#include "repro/shadow/prediction.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace midden::repro {
namespace {

bool is_dead(const Value& value) { return value.node != nullptr && value.node->fate == Fate::dead; }

}  // namespace

class Marking {
 public:
  explicit Marking(Graph& graph) : graph_(graph) {
    for (Node* const node : graph.nodes()) {
      node->fate = Fate::dead;
      node->pinned = false;
      node->address_after = 0;
    }
  }

  void reach(Node* node) {
    if (node == nullptr || node->fate != Fate::dead) return;
    node->fate = fate_;
    pending_.push_back(node);
  }

  void reach_queued() {
    for (const auto& [token, registration] : graph_.finalizers) {
      if (registration.queued) reach(registration.object);
    }
  }

  void drain() {
    while (!pending_.empty()) {
      Node* const node = pending_.back();
      pending_.pop_back();
      scan(*node);
      if (values_by_key_.empty()) continue;
      const auto [first, last] = values_by_key_.equal_range(node);
      for (auto entry = first; entry != last; ++entry) reach(entry->second);
    }
  }

  void begin_revival() { fate_ = Fate::revived; }

  // Of the weak references scanned since the last call.
  void clear_weak_references() {
    for (const Node* const weak : std::exchange(weak_, {})) {
      if (is_dead(weak->edges[0])) weak->edges[0] = {};
    }
  }

  void clear_ephemerons() {
    for (const Node* const ephemeron : ephemerons_) {
      if (is_dead(ephemeron->edges[key_slot])) std::ranges::fill(ephemeron->edges, Value{});
    }
  }

 private:
  void scan(Node& node) {
    if (node.form.kind == Kind::weak) {
      weak_.push_back(&node);
    } else if (node.form.kind == Kind::ephemeron) {
      ephemerons_.push_back(&node);
      const Value& key = node.edges[key_slot];
      if (is_dead(key)) {
        values_by_key_.emplace(key.node, node.edges[value_slot].node);
      } else {
        reach(node.edges[value_slot].node);
      }
    } else {
      for (const Value& edge : node.edges) reach(edge.node);
    }
  }

  Graph& graph_;
  Fate fate_ = Fate::reachable;
  std::vector<Node*> pending_;
  std::vector<Node*> weak_;
  std::vector<Node*> ephemerons_;
  std::unordered_multimap<const Node*, Node*> values_by_key_;
};

Prediction::Prediction(Graph& graph, const CycleHeading& cycle)
    : graph_(graph), marking_(std::make_unique<Marking>(graph)) {
  for (const RootValue& root : graph.roots) {
    marking_->reach(root.value.node);
    if (root.sighting.is_pin() && root.value.node != nullptr) root.value.node->pinned = true;
  }
  marking_->reach_queued();
  for (Node* const node : graph.nodes()) {
    if (!node->is_condemned_by(cycle)) marking_->reach(node);
  }
  marking_->drain();
}

Prediction::~Prediction() = default;

void Prediction::follow_weak_order() {
  marking_->clear_weak_references();
  for (auto& [token, registration] : graph_.finalizers) {
    if (registration.object->fate == Fate::dead) registration.queued = true;
  }
  marking_->begin_revival();
  marking_->reach_queued();
  marking_->drain();
  marking_->clear_weak_references();
  marking_->clear_ephemerons();
}

void Prediction::spare_all() {
  for (Node* const node : graph_.nodes()) node->fate = Fate::reachable;
}

bool is_retained(Graph& graph, const Node& node, std::uint32_t thread) {
  Marking marking(graph);
  for (const RootValue& root : graph.roots) {
    if (!root.sighting.is_asking_for(thread)) marking.reach(root.value.node);
  }
  marking.reach_queued();
  marking.drain();
  return node.fate != Fate::dead;
}

}  // namespace midden::repro
