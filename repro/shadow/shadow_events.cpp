// How the shadow heap follows the program between pauses, and checks what the program was told.

#include <fmt/format.h>

#include <algorithm>

#include "repro/shadow/prediction.h"
#include "repro/shadow/shadow_heap.h"
#include "repro/shadow/violation.h"

namespace midden::repro {
namespace {

// All that a digest may know of a word: an immediate's bits can come from an address.
std::uint64_t essence_of(const Value& value) {
  if (value.node == nullptr) return value.bits != 0 ? 1 : 0;
  return (value.node->imprint.serial << 3U) ^ value.bits;
}

void require_slot_holds(const Node& holder, std::size_t slot, RawWord word) {
  const RawWord expected = Graph::word_of(holder.edges[slot]);
  if (word == expected) return;
  violated("wrong-read", space_of(holder),
           {fmt::format("{} slot {} should hold {:#x}, and gave {:#x}", describe(holder), slot,
                        expected, word)});
}

bool refers_strongly(const Node& holder, const Node* target) {
  if (holder.form.kind == Kind::weak) return false;
  const std::span edges =
      holder.form.kind == Kind::ephemeron ? holder.edges.subspan(value_slot) : holder.edges;
  return std::ranges::find(edges, target, &Value::node) != edges.end();
}

}  // namespace

void ShadowHeap::apply(const Event& event, bool pages_were_refused) {
  pages_were_refused_ = pages_were_refused;
  std::visit([this](const auto& specific) { on(specific); }, event);
}

void ShadowHeap::set_edge(Node& holder, std::size_t slot, const Value& value) {
  holder.edges[slot] = value;
  note_if_remembered(holder, value);
}

void ShadowHeap::on(const event::Born& born) {
  const Node& node = graph_.add(born.form, born.imprint);
  pacing_.on_birth(node, born.collectable);
  if (holes_) holes_->on_birth(node);
}

void ShadowHeap::on(const event::AllocationFailed& failure) {
  pacing_.on_failure(failure, pages_were_refused_);
  digest_.add(failure.bytes);
}

void ShadowHeap::on(const event::Stored& store) {
  set_edge(graph_.object_of(store.holder), store.slot, graph_.value_of(store.value));
}

void ShadowHeap::on(const event::Loaded& load) {
  const Node& holder = graph_.object_of(load.holder);
  require_slot_holds(holder, load.slot, load.value);
  digest_.add(essence_of(holder.edges[load.slot]));
  if (!is_weak(holder.form.kind)) reads_digest_.add(essence_of(holder.edges[load.slot]));
}

void ShadowHeap::on(const event::Swapped& swap) {
  Node& holder = graph_.object_of(swap.holder);
  require_slot_holds(holder, swap.slot, swap.seen);
  if (swap.succeeded != (swap.seen == swap.expected)) {
    violated("wrong-swap", "",
             {fmt::format("a swap that expected {:#x} and saw {:#x} says it {}", swap.expected,
                          swap.seen, swap.succeeded ? "succeeded" : "failed")});
  }
  if (swap.succeeded) set_edge(holder, swap.slot, graph_.value_of(swap.desired));
}

void ShadowHeap::on(const event::Copied& copy) {
  const std::span source = graph_.object_of(copy.from).edges.subspan(copy.from_slot, copy.count);
  const std::vector<Value> values(source.begin(), source.end());
  Node& holder = graph_.object_of(copy.to);
  for (std::size_t i = 0; i != values.size(); ++i) set_edge(holder, copy.to_slot + i, values[i]);
}

void ShadowHeap::on(const event::FinalizerAdded& added) {
  graph_.finalizers.emplace(added.token, Registration{&graph_.object_of(added.object)});
}

void ShadowHeap::on(const event::FinalizersCancelled& cancelled) {
  const Node& object = graph_.object_of(cancelled.object);
  const std::size_t count = std::erase_if(graph_.finalizers, [&](const auto& entry) {
    return entry.second.object == &object && !entry.second.queued;
  });
  if (count == cancelled.count) return;
  violated("wrong-cancel", space_of(object),
           {fmt::format("{} had {} finalizers, and {} were cancelled", describe(object), count,
                        cancelled.count)});
}

void ShadowHeap::on(const event::AllFinalizersQueued& /*queued*/) {
  for (auto& [token, registration] : graph_.finalizers) registration.queued = true;
}

void ShadowHeap::on(const event::FinalizerRan& ran) {
  const Node& object = graph_.object_of(ran.object);
  const auto known = graph_.finalizers.find(ran.token);
  if (known == graph_.finalizers.end() || !known->second.queued ||
      known->second.object != &object) {
    violated(
        "wrong-finalizer", "",
        {fmt::format("a finalizer ran for {}, for which it was not queued", describe(object))});
  }
  graph_.finalizers.erase(known);
  digest_.add(object.imprint.serial);
}

void ShadowHeap::on(const event::QueueFoundEmpty& /*empty*/) {
  for (const auto& [token, registration] : graph_.finalizers) {
    if (!registration.queued) continue;
    violated("finalizer-not-run", "",
             {fmt::format("the queue was drained, and the finalizer of {} did not run",
                          describe(*registration.object))});
  }
}

void ShadowHeap::on(const event::IdRead& read) {
  Node& object = graph_.object_of(read.object);
  digest_.add(read.id != IdValue{} ? 1 : 0);
  if (read.id == object.id) return;
  if (!read.assigning || object.id != IdValue{}) {
    violated("changed-id", space_of(object),
             {fmt::format("{} has another ID than it had", describe(object))});
  }
  if (!graph_.ids.emplace(read.id, &object).second) {
    violated("reused-id", "",
             {fmt::format("{} got an ID that another object has had", describe(object))});
  }
  object.id = read.id;
}

void ShadowHeap::on(const event::IdLookedUp& lookup) {
  const auto known = graph_.ids.find(lookup.id);
  const Value expected{known != graph_.ids.end() ? known->second : nullptr};
  digest_.add(essence_of(expected));
  if (lookup.found == Graph::word_of(expected)) return;
  violated(expected.node != nullptr ? "lost-id" : "id-outlived-object", "lookup",
           {fmt::format("an ID should find {:#x}, and finds {:#x}", Graph::word_of(expected),
                        lookup.found)});
}

void ShadowHeap::on(const event::Charged& charge) {
  pacing_.on_charge(charge.bytes, charge.collectable);
}

void ShadowHeap::on(const event::Refunded& refund) { pacing_.on_refund(refund.bytes); }

void ShadowHeap::on(const event::Walked& walk) {
  const bool each_once =
      std::ranges::adjacent_find(walk.objects, std::greater_equal()) == walk.objects.end();
  const bool all_known = std::ranges::all_of(
      walk.objects, [this](Address at) { return graph_.node_at(at) != nullptr; });
  if (each_once && all_known && walk.objects.size() == object_count()) return;
  violated("wrong-walk", "",
           {fmt::format("a walk of {} objects did not give the heap's {}, each once and in order",
                        walk.objects.size(), object_count())});
}

void ShadowHeap::on(const event::Explained& explanation) {
  const Node& object = graph_.object_of(graph_.codec().reference_to(explanation.object));
  const bool retained = is_retained(graph_, object, explanation.thread);
  digest_.add(explanation.path.size());
  if (retained == explanation.path.empty()) {
    violated("wrong-explanation", retained ? "no path" : "a path",
             {fmt::format("{} is {}, and the collector says otherwise", describe(object),
                          retained ? "reachable" : "unreachable")});
  }
  if (retained) check_path(explanation);
}

void ShadowHeap::check_path(const event::Explained& explanation) const {
  const Node* const first = graph_.node_at(explanation.path.front());
  const auto holds_first = [&](const RootValue& root) {
    return root.value.node == first && !root.sighting.is_asking_for(explanation.thread);
  };
  const auto queues_first = [&](const auto& entry) {
    return entry.second.queued && entry.second.object == first;
  };
  const auto is_no_edge = [&](Address from, Address to) {
    const Node* const target = graph_.node_at(to);
    return target == nullptr || !refers_strongly(*graph_.node_at(from), target);
  };
  const bool rooted = first != nullptr && (std::ranges::any_of(graph_.roots, holds_first) ||
                                           std::ranges::any_of(graph_.finalizers, queues_first));
  if (rooted && explanation.path.back() == explanation.object &&
      std::ranges::adjacent_find(explanation.path, is_no_edge) == explanation.path.end()) {
    return;
  }
  violated("wrong-explanation", "broken path",
           {"the path does not lead from a root to the object by strong edges"});
}

}  // namespace midden::repro
