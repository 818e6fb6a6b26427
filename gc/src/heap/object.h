// The collector's view of an object: its header, its size and its slots.

#pragma once

#include <cstddef>
#include <cstring>

#include "heap/bitmap.h"
#include "midden/internal/mutator_state.h"
#include "midden/type.h"
#include "midden/visitor.h"
#include "midden/weak.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// An object's first word. Outside a pause it is always a pointer to the Type.
class Header {
 public:
  explicit Header(Word bits) : bits_(bits) {}
  static Header forwarded_to(Address copy) { return Header(copy | forwarded_tag); }
  static Header awaited_by(EphemeronCell& waiter) {
    return Header(address_of(&waiter) | awaited_tag);
  }

  Word bits() const { return bits_; }

  // A forwarded header holds the address of the object's copy.
  bool is_forwarded() const { return (bits_ & forwarded_tag) != 0; }
  Address copy() const { return bits_ - forwarded_tag; }

  // An awaited header belongs to an unmarked object that is the key of some ephemerons. It points
  // to the first of a chain of them. Each ephemeron keeps the header that it displaced in
  // `next_waiting`.
  bool is_awaited() const { return (bits_ & awaited_tag) != 0; }
  EphemeronCell& waiter() const { return *reinterpret_cast<EphemeronCell*>(bits_ - awaited_tag); }

  // A claimed header means that one thread has won the right to copy the object. That thread may
  // still find that the object must stay in place.
  bool is_claimed() const { return (bits_ & claimed_tag) != 0; }
  Header claimed() const { return Header(bits_ | claimed_tag); }
  Header unclaimed() const { return Header(bits_ & ~claimed_tag); }

  const Type& type() const {
    MIDDEN_ASSERT(bits_ != 0 && !is_forwarded() && !is_awaited() && !is_claimed(),
                  "a header names a type");
    return *reinterpret_cast<const Type*>(bits_);
  }

 private:
  static constexpr Word forwarded_tag = 1;
  static constexpr Word awaited_tag = 2;
  static constexpr Word claimed_tag = 4;

  Word bits_;
};

// Copies `count` words, which must be at least one. Most objects are so small that a call to memcpy
// would cost more than the copy. Those are copied in two fixed-size pieces, which may overlap.
MIDDEN_INLINE inline void copy_words(Word* to, const Word* from, std::size_t count) {
  const auto copy_both_ends = [&](std::size_t words) MIDDEN_INLINE {
    std::memcpy(to, from, words * word_bytes);
    std::memcpy(to + count - words, from + count - words, words * word_bytes);
  };
  if (count == 1) {
    *to = *from;
  } else if (count <= 4) {
    copy_both_ends(2);
  } else if (count <= 8) {
    copy_both_ends(4);
  } else {
    std::memcpy(to, from, count * word_bytes);
  }
}

// A reference to a heap object: the address of the byte after its header. Every object has such a
// byte, so a Ref always lies in its object's own block.
class Ref {
 public:
  Ref() = default;
  explicit Ref(Address address) : address_(address) {}
  explicit Ref(const void* object) : address_(address_of(object)) {}
  static Ref starting_at(Address start) { return Ref(start + header_bytes); }

  Address address() const { return address_; }
  Address start() const { return address_ - header_bytes; }
  Word* words() const { return reinterpret_cast<Word*>(address_); }
  void* pointer() const { return words(); }
  template <class Cell>
  Cell& as() const {
    return *static_cast<Cell*>(pointer());
  }

  Header header() const { return Header(words()[-1]); }
  void set_header(Header header) const { words()[-1] = header.bits(); }

  // Reads the header atomically, for when other threads may be racing to claim it.
  Header contested_header() const {
    platform::switch_point(platform::Access::read, words() - 1);
    return Header(__atomic_load_n(words() - 1, __ATOMIC_ACQUIRE));
  }
  bool race_to_claim(Header seen) const {
    platform::switch_point(platform::Access::update, words() - 1);
    Word expected = seen.bits();
    return __atomic_compare_exchange_n(words() - 1, &expected, seen.claimed().bits(), false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  }
  // Stores the header with release order, which ends this thread's claim on the object.
  void publish_header(Header header) const {
    platform::switch_point(platform::Access::write, words() - 1);
    __atomic_store_n(words() - 1, header.bits(), __ATOMIC_RELEASE);
  }

  const Type& type() const { return header().type(); }
  std::size_t length() const { return length_as(type()); }
  std::size_t bytes() const { return bytes_as(type()); }
  // These overloads take the object's type from the caller, and do not read the header.
  std::size_t length_as(const Type& own) const { return own.has_elements() ? words()[0] : 0; }
  std::size_t bytes_as(const Type& own) const { return object_bytes(own, length_as(own)); }

  // Copies the object, and gives the copy `header`. Does not read the original's header.
  MIDDEN_INLINE Ref copy_to(Address destination, Header header, std::size_t size_bytes) const {
    const Ref copy = starting_at(destination);
    copy.set_header(header);
    copy_words(copy.words(), words(), size_bytes / word_bytes - 1);
    return copy;
  }

  // Copies the object, and leaves a forwarding header in the original.
  Ref move_to(Address destination, std::size_t size_bytes) const {
    const Ref copy = copy_to(destination, header(), size_bytes);
    set_header(Header::forwarded_to(copy.address()));
    return copy;
  }

  bool operator==(const Ref&) const = default;

 private:
  Address address_ = 0;
};

inline const char* type_name_of(const Type& type) { return type.name != nullptr ? type.name : ""; }

// The result is a valid object only if geometry.refers_into_heap(word).
inline Ref referent_of(const HeapGeometry& geometry, Word word) {
  return Ref(geometry.encoding.address_in(word));
}

// A Visitor that passes each word that a callback reports to the function `visit`.
template <class Visit>
class SlotVisitor final : public Visitor {
 public:
  SlotVisitor(const HeapGeometry& geometry, Visit visit)
      : Visitor(geometry.encoding), visit_(visit) {}

 private:
  void visit_word(Word& word) override { visit_(word); }

  Visit visit_;
};

template <class Visit>
MIDDEN_INLINE inline void for_each_fixed_slot(Ref object, const Type& type, Visit visit) {
  for_each_bit(type.slots.bits(),
               [&](std::size_t index) MIDDEN_INLINE { visit(object.words()[index]); });
}

// Visits the slots of the elements in [begin, end). Requires that the element type has slots.
template <class Visit>
MIDDEN_INLINE inline void for_each_element_slot(Ref object, const Type& type, std::size_t begin,
                                                std::size_t end, Visit visit) {
  const std::size_t stride = type.element_bytes / word_bytes;
  const Word slots = type.element_slots.bits();
  Word* element = object.words() + type.fixed_bytes / word_bytes + begin * stride;
  if (stride == 1) {
    for (std::size_t i = 0; i != end - begin; ++i) visit(element[i]);
    return;
  }
  for (std::size_t i = begin; i != end; ++i, element += stride) {
    for_each_bit(slots, [&](std::size_t index) MIDDEN_INLINE { visit(element[index]); });
  }
}

// Visits every slot that the type's slot maps list.
template <class Visit>
MIDDEN_INLINE inline void for_each_mapped_slot(Ref object, Visit visit) {
  const Type& type = object.type();
  for_each_fixed_slot(object, type, visit);
  if (!type.element_slots.empty()) for_each_element_slot(object, type, 0, object.length(), visit);
}

// Visits the slots of a weak reference or an ephemeron. Does nothing for other objects.
template <class Visit>
void for_each_weak_slot(Ref object, Visit visit) {
  const Strength strength = object.type().strength;
  if (strength == Strength::weak) visit(object.as<WeakCell>().target);
  if (strength != Strength::ephemeron) return;
  visit(object.as<EphemeronCell>().key);
  visit(object.as<EphemeronCell>().value);
}

// Visits the slots that the type's trace callback reports, if it has one.
template <class Visit>
void for_each_traced_slot(const HeapGeometry& geometry, Ref object, Visit visit) {
  const Type& type = object.type();
  if (type.trace == nullptr) return;
  SlotVisitor visitor(geometry, visit);
  type.trace(object.pointer(), visitor);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
