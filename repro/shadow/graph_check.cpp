#include "repro/shadow/graph_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "repro/scenario/text.h"
#include "repro/shadow/violation.h"

namespace midden::repro {
namespace {

// How the walk comes to an object: through a holder's slot, or from an origin.
struct Edge {
  const Node* holder;
  std::size_t position;
};

// Origins are numbered: these two, and then the roots.
constexpr std::size_t queue_origin = 0;
constexpr std::size_t old_origin = 1;
constexpr std::size_t first_root_origin = 2;

constexpr std::size_t max_path_shown = 6;

class GraphCheck {
 public:
  GraphCheck(Graph& graph, const CycleHeading& cycle, const HeapSighting& heap)
      : graph_(graph), cycle_(cycle), heap_(heap), owners_(heap.objects.size()) {}

  void run() {
    check_no_overlap();
    for (std::size_t i = 0; i != graph_.roots.size(); ++i) {
      follow({nullptr, first_root_origin + i}, graph_.roots[i].value, heap_.roots.at(i).word);
    }
    drain();
    follow_queue();
    drain();
    for (Node* const node : graph_.nodes()) {
      const bool untraced = heap_.claims.treatment == Treatment::untraced;
      if ((node->is_condemned_by(cycle_) && !untraced) || node->address_after != 0) continue;
      arrive({nullptr, old_origin}, *node, node->address);
      drain();
    }
    check_nothing_else();
  }

 private:
  void check_no_overlap() const {
    const auto overlap = std::ranges::adjacent_find(
        heap_.objects, [](const ObjectSighting& first, const ObjectSighting& second) {
          return first.address + first.bytes > second.address;
        });
    if (overlap == heap_.objects.end()) return;
    violated("overlapping-objects", "",
             {fmt::format("the {} bytes at {:#x} run into the next object of the heap walk",
                          overlap->bytes, overlap->address)});
  }

  void follow_queue() {
    for (const QueuedSighting& queued : heap_.queued) {
      const auto known = graph_.finalizers.find(queued.token);
      if (known == graph_.finalizers.end()) {
        violated("finalizer-repeated", "", {"a finalizer that has run or was cancelled is queued"});
      }
      Node& object = *known->second.object;
      if (!known->second.queued) {
        violated("finalized-too-soon", space_of(object),
                 {fmt::format("{} is reachable, and its finalizer is queued", describe(object))});
      }
      arrive({nullptr, queue_origin}, object, queued.object);
    }
    const auto due = static_cast<std::size_t>(std::ranges::count_if(
        graph_.finalizers, [](const auto& entry) { return entry.second.queued; }));
    if (due != heap_.queued.size()) {
      violated("finalizer-not-queued", "",
               {fmt::format("{} finalizers are due, and {} are queued", due, heap_.queued.size())});
    }
  }

  void drain() {
    while (!pending_.empty()) {
      const Node& node = *pending_.back();
      pending_.pop_back();
      for (std::size_t slot = 0; slot != node.edges.size(); ++slot) {
        follow({&node, slot}, node.edges[slot], read_slot(node.address_after, node.form, slot));
      }
    }
  }

  void follow(Edge edge, const Value& expected, RawWord word) {
    const bool weak = edge.holder != nullptr && is_weak(edge.holder->form.kind);
    if (expected.node == nullptr) {
      if (word == expected.bits) return;
      fail(weak ? "weak-not-cleared" : "changed-word", edge, nullptr,
           fmt::format("it should hold {:#x}, and holds {:#x}", expected.bits, word));
    }
    if (word == 0) {
      fail(weak ? "cleared-too-soon" : "lost-object", edge, expected.node, "it has been cleared");
    }
    const RawWord address_mask = graph_.codec().address_mask;
    if ((word & ~address_mask) != expected.bits) {
      fail("lost-tag", edge, expected.node,
           fmt::format("its tag was {:#x}, and it holds {:#x}", expected.bits, word));
    }
    arrive(edge, *expected.node, word & address_mask);
  }

  void arrive(Edge edge, Node& node, Address address) {
    if (node.address_after == address) return;
    const std::size_t index = find_object(edge, node, address);
    if (node.address_after != 0) {
      fail("duplicated-object", edge, &node,
           fmt::format("there is one copy at {:#x} and another at {:#x}", node.address_after,
                       address));
    }
    if (!is_intact(address, node.form, node.imprint)) {
      fail("corrupt-payload", edge, &node, "its length or its raw words have changed");
    }
    owners_[index] = &node;
    node.address_after = address;
    node.young_after = heap_.objects[index].young;
    node.holder = edge.holder;
    node.position = edge.position;
    pending_.push_back(&node);
  }

  // Reads no memory until the heap walk has vouched for the address.
  std::size_t find_object(Edge edge, const Node& node, Address address) const {
    const auto found =
        std::ranges::lower_bound(heap_.objects, address, {}, &ObjectSighting::address);
    const auto index = static_cast<std::size_t>(found - heap_.objects.begin());
    const bool present = found != heap_.objects.end() && found->address == address;
    if (present && owners_[index] == nullptr && found->kind == node.form.kind &&
        found->bytes == node.bytes &&
        read_serial(address, node.form).value_or(node.imprint.serial) == node.imprint.serial) {
      return index;
    }
    fail(
        "lost-object", edge, &node,
        fmt::format("it {} {:#x}, where {} #{} left {}",
                    address == node.address ? "still holds" : "now holds", address,
                    name_of(cycle_.kind), cycle_.number, present ? "another object" : "no object"));
  }

  void check_nothing_else() const {
    const auto unowned = std::ranges::find(owners_, nullptr);
    if (unowned == owners_.end()) return;
    const ObjectSighting& extra =
        heap_.objects[static_cast<std::size_t>(unowned - owners_.begin())];
    violated(
        "garbage-retained", extra.young ? "young" : "old",
        {fmt::format("nothing reaches the {} of {} bytes at {:#x}, and it is still there",
                     extra.kind ? name_of(*extra.kind) : "object", extra.bytes, extra.address)});
  }

  std::string origin_kind(std::size_t origin) const {
    if (origin < first_root_origin)
      return origin == queue_origin ? "finalizer queue" : "old generation";
    const RootSighting& root = graph_.roots[origin - first_root_origin].sighting;
    if (root.role != RootSighting::Role::named || root.name.kind == RootKind::rooted)
      return "rooted";
    return std::string(root_kind_names.at(static_cast<std::size_t>(root.name.kind)));
  }

  std::string origin_name(std::size_t origin) const {
    if (origin < first_root_origin) return "the " + origin_kind(origin);
    const RootSighting& root = graph_.roots[origin - first_root_origin].sighting;
    if (root.role != RootSighting::Role::named)
      return fmt::format("a step's own root in thread {}", root.thread);
    const std::string name = "root " + print_root(root.name);
    return root.name.kind == RootKind::global ? name
                                              : fmt::format("{} of thread {}", name, root.thread);
  }

  std::string path_to(Edge edge) const {
    std::string path;
    std::size_t hops = 0;
    for (; edge.holder != nullptr; edge = {edge.holder->holder, edge.holder->position}) {
      if (++hops <= max_path_shown)
        path.insert(0, fmt::format(" -> {} slot {}", describe(*edge.holder), edge.position));
    }
    if (hops > max_path_shown) path.insert(0, fmt::format(" -> ({} more)", hops - max_path_shown));
    return origin_name(edge.position) + path;
  }

  std::string circumstances_of(Edge edge) const {
    if (edge.holder == nullptr) return origin_kind(edge.position);
    const Kind kind = edge.holder->form.kind;
    const std::string_view edge_kind = has_owner_barrier(kind) ? "traced" : "slot";
    return fmt::format("{} {}", is_weak(kind) ? name_of(kind) : edge_kind, space_of(*edge.holder));
  }

  [[noreturn]] void fail(std::string_view invariant, Edge edge, const Node* target,
                         std::string detail) const {
    violated(
        invariant, circumstances_of(edge),
        {path_to(edge) + (target != nullptr ? " -> " + describe(*target) : ""), std::move(detail)});
  }

  Graph& graph_;
  const CycleHeading& cycle_;
  const HeapSighting& heap_;
  std::vector<const Node*> owners_;  // of each of the heap's objects
  std::vector<const Node*> pending_;
};

}  // namespace

void check_graph(Graph& graph, const CycleHeading& cycle, const HeapSighting& heap) {
  GraphCheck(graph, cycle, heap).run();
}

}  // namespace midden::repro
