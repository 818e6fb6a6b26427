// Words, and how the collector tells which of them are references.
//
// Every slot and every root holds one 64-bit word. In C++ its type is either a pointer to an
// object, or the runtime's own 8-byte value type with any tagging scheme:
//
//   config.references = {.tag_mask = 1, .tag = 1};  // odd words are references, even ones integers
//
//   config.references = {.tag_mask = 0xfffc'0000'0000'0000,  // NaN-boxing
//                        .tag = 0xfffc'0000'0000'0000,
//                        .address_mask = 0x0000'ffff'ffff'fff8};
//
// A reference points at the first byte of an object. The collector ignores a reference that points
// outside the heap, such as null, but its address must still be a multiple of 8. Moving an object
// changes only the bits in `address_mask`.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "midden/internal/check.h"
#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR {

using Word = std::uint64_t;
inline constexpr std::size_t word_bytes = sizeof(Word);

static_assert(sizeof(void*) == word_bytes, "Midden needs a 64-bit platform");

// The bits in which the addresses of two objects can differ. Tags go in the others.
#if defined(__x86_64__)
inline constexpr Word pointer_bits = 0x0000'7fff'ffff'fff8;
#else
inline constexpr Word pointer_bits = 0x0000'ffff'ffff'fff8;
#endif

struct ReferenceEncoding {
  // A word is a reference if (word & tag_mask) == tag. By default every word is.
  Word tag_mask = 0;
  Word tag = 0;
  Word address_mask = ~Word{7};

  constexpr bool is_reference(Word word) const { return (word & tag_mask) == tag; }
  constexpr Word address_in(Word word) const { return word & address_mask; }
  constexpr Word with_address(Word word, Word address) const {
    return (word & ~address_mask) | address;
  }
};

// The types that a slot or a root can hold.
template <class T>
concept Storable =
    std::is_trivially_copyable_v<T> && sizeof(std::type_identity_t<T>[1]) == word_bytes;

namespace internal {

// A C++ pointer is stored with the tag, so that the collector needs only one test for all words.
template <Storable T>
Word encode(T value, const ReferenceEncoding& encoding) {
  const auto word = std::bit_cast<Word>(value);
  MIDDEN_ASSERT(!std::is_pointer_v<T> || (word & ~pointer_bits) == 0,
                "a stored pointer is a multiple of 8, and has no tag of its own");
  return std::is_pointer_v<T> ? word | encoding.tag : word;
}

template <Storable T>
T decode(Word word) {
  return std::bit_cast<T>(std::is_pointer_v<T> ? word & pointer_bits : word);
}

// A thread that loads a reference also sees everything written before that reference was stored.
// Neither access is a switch point for the test scheduler.
inline Word load_slot(const Word& slot) { return __atomic_load_n(&slot, __ATOMIC_ACQUIRE); }
inline void store_slot(Word& slot, Word word) { __atomic_store_n(&slot, word, __ATOMIC_RELEASE); }

}  // namespace internal
}  // namespace midden::inline MIDDEN_FLAVOUR
