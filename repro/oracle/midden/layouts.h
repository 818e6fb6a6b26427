// The shadow heap's own account of how a scenario's objects and words look in memory. It is written
// out by hand so that it shares no mistake with the collector's slot maps.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "repro/oracle/safety/graph.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

using Address = std::uintptr_t;

// Whether the collector remembers the whole object, and not the slot.
constexpr bool has_owner_barrier(Kind kind) { return is_traced_by_callback(kind) || is_weak(kind); }

// Header included.
std::size_t heap_bytes_of(ObjectForm form);

// What the runner wrote into an object, other than its slots.
struct Imprint {
  std::uint64_t serial;
  RawWord birth_word;  // the reference that allocation returned

  // Every other raw word is a decoy: a collector that took it for a slot would rewrite it.
  RawWord raw_word(std::size_t nth) const {
    return nth % 2 == 0 ? birth_word : (serial + nth) * 0x9e37'79b9'7f4a'7c15;
  }
  static constexpr unsigned char raw_tail_byte = 0xa5;
};

RawWord read_slot(Address object, ObjectForm form, std::size_t slot);
// Weak references and ephemerons have none.
std::optional<std::uint64_t> read_serial(Address object, ObjectForm form);
// Whether the length and all raw bytes are as the runner wrote them.
bool is_intact(Address object, ObjectForm form, const Imprint& imprint);

// A scenario's Encoding, spelled out.
struct WordCodec {
  RawWord tag_mask;
  RawWord tag;
  RawWord address_mask;
  RawWord immediate_bits;  // or-ed onto an address, these make a word that is no reference
  unsigned spare_shift;    // where two bits are free for the runtime's own tags

  static WordCodec of(Encoding encoding);

  // Zero for null, and for any word that is no reference.
  Address address_in(RawWord word) const {
    return (word & tag_mask) == tag ? word & address_mask : 0;
  }
  RawWord reference_to(Address address) const { return address | tag; }
  RawWord with_spare_bits(RawWord word, RawWord bits) const {
    return (word & ~(RawWord{3} << spare_shift)) | (bits << spare_shift);
  }
  RawWord immediate_like(RawWord word) const;

  // As address_in, but zero too for what lies outside every heap.
  Address heap_address_in(RawWord word) const;
};

// Of an object that belongs to no heap.
Address static_object_address();

}  // namespace midden::repro
