// How the shadow heap follows the program between pauses: it turns each event's words into nodes,
// and hands them to the tiers.

#include <fmt/core.h>

#include <vector>

#include "repro/oracle/safety/program_check.h"
#include "repro/oracle/shadow_heap.h"
#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

// All that a digest may know of a word: an immediate's bits can come from an address.
std::uint64_t essence_of(const Value& value) {
  if (value.node == nullptr) return value.bits != 0 ? 1 : 0;
  return (value.node->serial << 3U) ^ value.bits;
}

}  // namespace

void ShadowHeap::apply(const Event& event, bool pages_were_refused) {
  pages_were_refused_ = pages_were_refused;
  std::visit([this](const auto& specific) { on(specific); }, event);
}

void ShadowHeap::set_edge(PlacedNode& holder, std::size_t slot, const Value& value) {
  holder.edges[slot] = value;
  if (midden_) midden_->on_store(holder, value);
}

void ShadowHeap::on(const event::Born& born) {
  const PlacedNode& node = book_.add(born.form, born.imprint);
  if (midden_) midden_->on_birth(node, born.collectable);
}

void ShadowHeap::on(const event::AllocationFailed& failure) {
  if (midden_) midden_->pacing().on_failure(failure, pages_were_refused_);
  digest_.add(failure.bytes);
}

void ShadowHeap::on(const event::Stored& store) {
  set_edge(book_.object_of(store.holder), store.slot, book_.value_of(store.value));
}

void ShadowHeap::on(const event::Loaded& load) {
  const Node& holder = book_.object_of(load.holder);
  check_load(holder, load.slot, load.value);
  digest_.add(essence_of(holder.edges[load.slot]));
  if (!is_weak(holder.form.kind)) reads_digest_.add(essence_of(holder.edges[load.slot]));
}

void ShadowHeap::on(const event::Swapped& swap) {
  PlacedNode& holder = book_.object_of(swap.holder);
  check_load(holder, swap.slot, swap.seen);
  if (swap.succeeded != (swap.seen == swap.expected)) {
    violated(Promise::integrity, "wrong-swap", "",
             {fmt::format("a swap that expected {:#x} and saw {:#x} says it {}", swap.expected,
                          swap.seen, swap.succeeded ? "succeeded" : "failed")});
  }
  if (swap.succeeded) set_edge(holder, swap.slot, book_.value_of(swap.desired));
}

void ShadowHeap::on(const event::Copied& copy) {
  const std::span source = book_.object_of(copy.from).edges.subspan(copy.from_slot, copy.count);
  const std::vector<Value> values(source.begin(), source.end());
  PlacedNode& holder = book_.object_of(copy.to);
  for (std::size_t i = 0; i != values.size(); ++i) set_edge(holder, copy.to_slot + i, values[i]);
}

void ShadowHeap::on(const event::FinalizerAdded& added) {
  graph_.finalizers.emplace(added.token, Registration{&book_.object_of(added.object)});
}

void ShadowHeap::on(const event::FinalizersCancelled& cancelled) {
  note_finalizers_cancelled(graph_, book_.object_of(cancelled.object), cancelled.count);
}

void ShadowHeap::on(const event::AllFinalizersQueued& /*queued*/) {
  for (auto& [token, registration] : graph_.finalizers) registration.queued = true;
}

void ShadowHeap::on(const event::FinalizerRan& ran) {
  const Node& object = book_.object_of(ran.object);
  note_finalizer_ran(graph_, object, ran.token);
  digest_.add(object.serial);
}

void ShadowHeap::on(const event::QueueFoundEmpty& /*empty*/) { check_queue_is_empty(graph_); }

void ShadowHeap::on(const event::IdRead& read) {
  digest_.add(read.id != IdValue{} ? 1 : 0);
  note_id(graph_, book_.object_of(read.object), read.id,
          read.assigning ? IdRequest::assign : IdRequest::peek);
}

void ShadowHeap::on(const event::IdLookedUp& lookup) {
  digest_.add(essence_of({check_id_lookup(graph_, lookup.id, lookup.found)}));
}

void ShadowHeap::on(const event::Charged& charge) {
  if (midden_) midden_->pacing().on_charge(charge.bytes, charge.collectable);
}

void ShadowHeap::on(const event::Polled& /*poll*/) {
  if (midden_) midden_->pacing().on_poll();
}

void ShadowHeap::on(const event::Refunded& refund) {
  if (midden_) midden_->pacing().on_refund(refund.bytes);
}

void ShadowHeap::on(const event::Walked& walk) {
  if (midden_) midden_->on_walk(walk);
}

void ShadowHeap::on(const event::Explained& explanation) {
  digest_.add(explanation.path.size());
  if (midden_) midden_->on_explanation(explanation);
}

}  // namespace midden::repro
