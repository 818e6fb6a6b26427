// Where the old generation refers to the young one.
//
// One bit stands for each old slot that may hold a young reference, and one for each old object
// that may own one outside its slot maps. A block with any bit set is on the dirty list. Recording
// takes no lock and never allocates. Old objects die and move only in a major, which clears every
// bit, so no bit outlives its object.

#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/block_table.h"
#include "heap/object.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class RememberedSet {
 public:
  explicit RememberedSet(const BlockTable& table);

  const platform::Atomic<Word>* slot_bits() const { return slots_.data(); }

  // Any thread. Each says whether the bit is new.
  bool add_slot(const Word& slot, ProbeCounts& probes) {
    return add(slots_, address_of(&slot), probes);
  }
  bool add_owner(Ref owner, ProbeCounts& probes) { return add(owners_, owner.address(), probes); }

  // Inside a pause.
  bool has_slot(const Word& slot) const { return has(slots_, address_of(&slot)); }
  bool has_owner(Ref owner) const { return has(owners_, owner.address()); }

  // Inside a pause. Empties the set, passing each entry to a function that may add entries.
  // Says how many blocks were dirty.
  template <class VisitSlot, class VisitOwner>
  std::size_t drain(VisitSlot visit_slot, VisitOwner visit_owner) {
    std::size_t blocks = 0;
    DirtyBlock* next = dirty_top_.exchange(nullptr, std::memory_order_relaxed);
    for (; next != nullptr; ++blocks) {
      DirtyBlock& dirty = *next;
      next = dirty.next;
      dirty.listed.set_exclusive(false);
      visit_block<Bit::taken>(dirty, visit_slot, visit_owner);
    }
    return blocks;
  }

  // Like drain, but it changes nothing, and leaves off at the first block before which `done()`.
  template <class VisitSlot, class VisitOwner, class Done>
  std::size_t read(VisitSlot visit_slot, VisitOwner visit_owner, Done done) {
    std::size_t blocks = 0;
    for (const DirtyBlock* dirty = dirty_top_.get_exclusive(); dirty != nullptr && !done();
         dirty = dirty->next, ++blocks) {
      visit_block<Bit::left>(*dirty, visit_slot, visit_owner);
    }
    return blocks;
  }

  // Inside a pause that leaves nothing young.
  void clear() {
    drain([](Word& /*slot*/) {}, [](Ref /*owner*/) {});
  }

 private:
  using Bits = platform::SideTable<platform::Atomic<Word>>;

  struct DirtyBlock {
    platform::Atomic<bool> listed;
    DirtyBlock* next;  // written by the thread that set `listed`; read inside a pause
  };

  bool has(const Bits& bits, Address address) const;
  bool add(Bits& bits, Address address, ProbeCounts& probes);
  void list_block(BlockId id, ProbeCounts& probes);

  enum class Bit : std::uint8_t { taken, left };

  template <Bit Fate, class VisitSlot, class VisitOwner>
  void visit_block(const DirtyBlock& dirty, VisitSlot visit_slot, VisitOwner visit_owner) {
    const Range range = table_.range_of(block_at(static_cast<std::size_t>(&dirty - dirty_.data())));
    visit_bits<Fate>(slots_, range,
                     [&](Address at) MIDDEN_INLINE { visit_slot(*reinterpret_cast<Word*>(at)); });
    visit_bits<Fate>(owners_, range, [&](Address at) { visit_owner(Ref(at)); });
  }

  template <Bit Fate, class Visit>
  void visit_bits(Bits& bits, Range range, Visit visit) {
    std::size_t index = table_.geometry().word_index_of(range.begin) / bits_per_word;
    for (Address at = range.begin; at != range.end; at += bits_per_word * word_bytes, ++index) {
      const Word set = bits[index].get_exclusive();
      if (set == 0) continue;
      if (Fate == Bit::taken) bits[index].set_exclusive(0);
      for_each_bit(set, [&](std::size_t bit) MIDDEN_INLINE { visit(at + bit * word_bytes); });
    }
  }

  const BlockTable& table_;
  Bits slots_;
  Bits owners_;
  platform::SideTable<DirtyBlock> dirty_;
  platform::Atomic<DirtyBlock*> dirty_top_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
