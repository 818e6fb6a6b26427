#include "repro/oracle/midden/stopped_heap.h"

#include <fmt/core.h>

#include <algorithm>

#include "repro/oracle/violation.h"

namespace midden::repro {

StoppedHeap::StoppedHeap(const HeapSnapshot& heap, const WordCodec& codec)
    : heap_(heap), address_mask_(codec.address_mask), found_(heap.objects.size()) {
  const auto overlap = std::ranges::adjacent_find(
      heap.objects, [](const ObjectSnapshot& first, const ObjectSnapshot& second) {
        return first.address + first.bytes > second.address;
      });
  if (overlap == heap.objects.end()) return;
  violated(Promise::integrity, "overlapping-objects", "",
           {fmt::format("the {} bytes at {:#x} run into the next object of the heap walk",
                        overlap->bytes, overlap->address)});
}

Presence StoppedHeap::look_for(Node& node, Reference reference) {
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
  return is_intact(reference, node.form, {node.serial, expected.birth_word}) ? Presence::intact
                                                                             : Presence::damaged;
}

std::optional<Stray> StoppedHeap::find_stray() const {
  const auto unfound = std::ranges::find(found_, false);
  if (unfound == found_.end()) return std::nullopt;
  const ObjectSnapshot& stray = heap_.objects[static_cast<std::size_t>(unfound - found_.begin())];
  return Stray{fmt::format("{} of {} bytes at {:#x}", stray.kind ? name_of(*stray.kind) : "object",
                           stray.bytes, stray.address),
               stray.young ? "young" : "old"};
}

}  // namespace midden::repro
