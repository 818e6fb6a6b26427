// Midden's heap after a cycle, as the first two tiers may see it.

#pragma once

#include <vector>

#include "repro/oracle/midden/address_book.h"
#include "repro/oracle/safety/heap_view.h"

namespace midden::repro {

// It reads no address until the collector's heap walk has listed an object there.
class StoppedHeap final : public HeapView {
 public:
  // A violation if objects overlap.
  StoppedHeap(const HeapSnapshot& heap, const WordCodec& codec);

  RawWord reference_mask() const override { return address_mask_; }
  RawWord load_root(std::size_t index) const override { return heap_.roots.at(index).word; }
  RawWord load(const Node& holder, std::size_t slot) const override {
    return read_slot(holder.seen_as, holder.form, slot);
  }
  Presence look_for(Node& node, Reference reference) override;

  std::span<const QueuedSnapshot> queued_finalizers() const override { return heap_.queued; }
  std::span<const std::uint64_t> destroyed() const override { return heap_.destroyed; }
  Reference find(IdValue id) const override { return heap_.find(id); }
  IdValue peek_id(Reference object) const override { return heap_.peek_id(object); }
  std::optional<Stray> find_stray() const override;

 private:
  const HeapSnapshot& heap_;
  RawWord address_mask_;
  std::vector<bool> found_;  // for each of the heap's objects
};

}  // namespace midden::repro
