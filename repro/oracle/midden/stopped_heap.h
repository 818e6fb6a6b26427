// The HeapView of Midden's heap, through which the first two tiers read it after a cycle.

#pragma once

#include <algorithm>
#include <vector>

#include "repro/oracle/midden/address_book.h"
#include "repro/oracle/violation.h"

namespace midden::repro {

// The view reads an address only if the collector's heap walk has listed an object there, so a
// dangling reference gives a finding and not a crash.
class StoppedHeap final : public HeapView {
 public:
  // Throws a Violation if two objects overlap.
  StoppedHeap(const HeapSnapshot& heap, const WordCodec& codec)
      : heap_(heap), address_mask_(codec.address_mask), found_(heap.objects.size()) {
    for (std::size_t next = 1; next < heap.objects.size(); ++next) {
      const ObjectSnapshot& object = heap.objects[next - 1];
      violated_if(object.address + object.bytes > heap.objects[next].address, Promise::integrity,
                  "overlapping-objects", "",
                  "the {} bytes at {:#x} run into the next object of the heap walk", object.bytes,
                  object.address);
    }
  }

  RawWord reference_mask() const override { return address_mask_; }
  RawWord load_root(std::size_t index) const override { return heap_.roots.at(index).word; }
  RawWord load(const Node& holder, std::size_t slot) const override {
    return read_slot(holder.seen_as, holder.form, slot);
  }

  Presence look_for(Node& node, Reference reference) override {
    const auto object =
        std::ranges::lower_bound(heap_.objects, reference, {}, &ObjectSnapshot::address);
    if (object == heap_.objects.end() || object->address != reference) return Presence::nothing;
    PlacedNode& expected = *placed(&node);
    const auto index = static_cast<std::size_t>(object - heap_.objects.begin());
    if (found_[index] || object->kind != node.form.kind || object->bytes != expected.bytes ||
        read_serial(reference, node.form).value_or(node.serial) != node.serial) {
      return Presence::another;
    }
    found_[index] = true;
    expected.young_after = object->young;
    const bool intact = is_intact(reference, node.form, {node.serial, expected.birth_word});
    return intact ? Presence::intact : Presence::damaged;
  }

  std::span<const QueuedSnapshot> queued_finalizers() const override { return heap_.queued; }
  std::span<const std::uint64_t> destroyed() const override { return heap_.destroyed; }
  Reference find(IdValue id) const override { return heap_.find(id); }
  IdValue peek_id(Reference object) const override { return heap_.peek_id(object); }

  std::optional<Stray> find_stray() const override {
    const auto unfound = std::ranges::find(found_, false);
    if (unfound == found_.end()) return std::nullopt;
    const auto& [address, kind, bytes, young] =
        *(heap_.objects.begin() + (unfound - found_.begin()));
    return Stray{
        fmt::format("{} of {} bytes at {:#x}", kind ? name_of(*kind) : "object", bytes, address),
        young ? "young" : "old"};
  }

 private:
  const HeapSnapshot& heap_;
  RawWord address_mask_;
  std::vector<bool> found_;  // for each of the heap's objects
};

}  // namespace midden::repro
