// The safety tier's check on a cycle. It knows nothing of the cycle's kind.
//
// It walks the real heap beside the graph, through all that a program could still come upon: roots,
// queued finalizers, weak references that were not cleared, and IDs that find something. A
// reachable object must be there. Any other may be, and must then be intact too.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "repro/oracle/safety/graph.h"
#include "repro/oracle/safety/heap_view.h"
#include "repro/scenario/promise.h"

namespace midden::repro {

// Requires a Marking from before the cycle. Notes in each node what was seen of it.
class GraphCheck {
 public:
  GraphCheck(Graph& graph, HeapView& heap)
      : graph_(graph), heap_(heap), reference_mask_(heap.reference_mask()) {}

  void run();

  // For a later tier, which expects garbage to have stayed where it was.
  void visit_spared(Node& node, Promise promise);
  // Whether each object that has been seen is the one that its ID finds.
  void check_ids(Promise promise) const;

  // For a later tier: a violation at a weak cell that has been seen, with the path to it.
  [[noreturn]] void fail_at(const Node& cell, Promise promise, std::string_view invariant,
                            std::string detail) const;

 private:
  // How the walk comes to an object: through a holder's slot, or from an origin.
  struct Edge {
    const Node* holder;
    std::size_t position;
  };

  void follow_queue();
  void follow_ids();
  void drain();
  bool is_cleared(Node& cell) const;
  void follow(Edge edge, const Value& expected, RawWord word);
  void arrive(Edge edge, Node& node, Reference reference);
  [[noreturn]] void fail_to_find(Edge edge, const Node& node, Reference reference,
                                 Presence presence) const;

  std::string origin_kind(std::size_t origin) const;
  std::string origin_name(std::size_t origin) const;
  std::string path_to(Edge edge) const;
  std::string circumstances_of(Edge edge) const;
  [[noreturn]] void fail(Promise promise, std::string_view invariant, Edge edge, const Node* target,
                         std::string detail) const;

  Graph& graph_;
  HeapView& heap_;
  const RawWord reference_mask_;
  Promise least_promise_ = Promise::integrity;  // later, once the walk is among garbage
  std::vector<Node*> pending_;
  std::vector<std::pair<const Node*, Reference>> found_by_id_;
};

// Notes that these destructors ran. Each must be the first for an object that no walk has seen.
void note_destructors(Graph& graph, std::span<const std::uint64_t> serials);

}  // namespace midden::repro
