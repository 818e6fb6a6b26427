// The oracle's own description of how a scenario's objects and words are laid out in memory. It
// does not use the collector's slot maps, so it cannot share a mistake with them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "repro/oracle/safety/graph.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

using Address = std::uintptr_t;

// Whether the write barrier remembers the whole object, rather than the one slot.
constexpr bool has_owner_barrier(Kind kind) { return is_traced_by_callback(kind) || is_weak(kind); }

// Returns the object's size, including its header.
std::size_t heap_bytes_of(ObjectForm form);

inline bool is_born_young(Kind kind, const HeapSettings& settings) {
  return !is_non_moving(kind) || settings.pretenure_non_moving == 0;
}

// Determines what the runner writes into an object's raw words, which are those that are not slots.
struct Imprint {
  std::uint64_t serial;
  RawWord birth_word;  // the reference that allocation returned

  // Every second raw word holds the object's first address. A collector that mistook the word for a
  // slot would update it, and so be caught.
  RawWord raw_word(std::size_t nth) const {
    return nth % 2 == 0 ? birth_word : (serial + nth) * 0x9e37'79b9'7f4a'7c15;
  }
  static constexpr unsigned char raw_tail_byte = 0xa5;
};

RawWord read_slot(Address object, ObjectForm form, std::size_t slot);
// Returns nothing for a weak reference or an ephemeron, which has no serial number.
std::optional<std::uint64_t> read_serial(Address object, ObjectForm form);
// Whether the length and all raw bytes are as the runner wrote them.
bool is_intact(Address object, ObjectForm form, const Imprint& imprint);

// Encodes and decodes words according to a scenario's Encoding.
struct WordCodec {
  RawWord tag_mask;
  RawWord tag;
  RawWord address_mask;
  RawWord immediate_bits;  // setting these in an address gives a word that is not a reference
  unsigned spare_shift;    // the position of two bits that are free for the runtime's own tags

  static WordCodec of(Encoding encoding);

  // Returns zero for null, and for any word that is not a reference.
  Address address_in(RawWord word) const {
    return (word & tag_mask) == tag ? word & address_mask : 0;
  }
  RawWord reference_to(Address address) const { return address | tag; }
  RawWord with_spare_bits(RawWord word, RawWord bits) const {
    return (word & ~(RawWord{3} << spare_shift)) | (bits << spare_shift);
  }
  RawWord immediate_like(RawWord word) const;

  // Like address_in(), but also returns zero for an address outside every heap.
  Address heap_address_in(RawWord word) const;
};

// Returns the address of a static object, which belongs to no heap.
Address static_object_address();

}  // namespace midden::repro
