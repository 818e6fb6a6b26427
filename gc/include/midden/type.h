// A Type tells the collector an object's size, and where its references are.
//
// A C++ class describes itself with a `layout` function:
//
//   struct Pair {
//     midden::Member<Pair*> next;
//     double weight;
//
//     static constexpr midden::Layout layout() { return {"Pair", {offsetof(Pair, next)}}; }
//   };
//
// The class may also have:
//   using Element = E;               a trailing array of E; the first field is then `Length length`
//   void trace(midden::Visitor&);    for references that no slot map can describe
//   a destructor                     if its layout says Mobility::non_moving
//
// A runtime that creates types at run time fills in a Type itself, and calls Mutator::allocate.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "midden/internal/check.h"
#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR {

class Visitor;

// A bitmap of which of a structure's first 64 words are slots, that is, may hold references.
class SlotMap {
 public:
  static constexpr std::size_t reach_bytes = 64 * word_bytes;

  constexpr SlotMap() = default;
  constexpr SlotMap(std::initializer_list<std::size_t> byte_offsets) {
    for (const std::size_t offset : byte_offsets) add(offset);
  }

  constexpr void add(std::size_t byte_offset) {
    MIDDEN_CHECK(byte_offset % word_bytes == 0 && byte_offset < reach_bytes,
                 "a slot is word-aligned, and within the first 512 bytes; use a trailing array or "
                 "a trace callback for the rest");
    bits_ |= Word{1} << (byte_offset / word_bytes);
  }

  // Bit i stands for the word at byte 8i.
  constexpr Word bits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr std::size_t count() const { return static_cast<std::size_t>(std::popcount(bits_)); }
  constexpr std::size_t extent_bytes() const {
    return reach_bytes - static_cast<std::size_t>(std::countl_zero(bits_)) * word_bytes;
  }

 private:
  Word bits_ = 0;
};

// Words that may hold an object's address without being references, such as a hash or a stale
// cache. Declaring them stops MIDDEN_VERIFY from reporting them as references that the type omits.
// The collector itself ignores this.
struct RawWords {
  SlotMap words{};
  std::size_t from_byte = SIZE_MAX;  // every word from this offset on is raw, including elements
};

enum class Mobility : std::uint8_t { movable, non_moving };

namespace internal {
enum class Strength : std::uint8_t { strong, weak, ephemeron };
}

// A Type must outlive its objects, including dead ones that have not been collected yet.
struct Type {
  const char* name = "";
  // The size of the object without its header or trailing array. If there is a trailing array, the
  // object's first word holds its length.
  std::uint32_t fixed_bytes = 0;
  std::uint32_t element_bytes = 0;  // zero if there is no trailing array
  SlotMap slots{};
  SlotMap element_slots{};
  // Both callbacks run inside a pause, on its leader's thread, while no helper is working. They
  // must not allocate or follow a reference.
  void (*trace)(void* object, Visitor& visitor) = nullptr;
  void (*destroy)(void* object) = nullptr;
  Mobility mobility = Mobility::movable;
  internal::Strength strength = internal::Strength::strong;
  RawWords raw{};
  SlotMap element_raw_words{};

  constexpr bool has_elements() const { return element_bytes != 0; }
  // Returns whether the type has references that no slot map lists.
  constexpr bool is_irregular() const {
    return trace != nullptr || strength != internal::Strength::strong;
  }
  constexpr bool holds_references() const {
    return !slots.empty() || !element_slots.empty() || is_irregular();
  }

  // Returns the rule that this type breaks, or null if the type is valid.
  constexpr const char* defect() const {
    if (fixed_bytes == 0) return "a type has at least one byte";
    if (slots.extent_bytes() > fixed_bytes) return "slots lie within the fixed part";
    if (element_slots.extent_bytes() > element_bytes) return "element slots lie within an element";
    if (has_elements() && (fixed_bytes < word_bytes || (slots.bits() & 1U) != 0)) {
      return "the first word of a type with a trailing array is its length";
    }
    if (!element_slots.empty() && (fixed_bytes | element_bytes) % word_bytes != 0) {
      return "elements that hold slots are word-aligned";
    }
    if (destroy != nullptr && mobility == Mobility::movable) {
      return "a type with a destructor is non-moving";
    }
    return nullptr;
  }
};

inline constexpr std::size_t header_bytes = word_bytes;

// Returns an object's size, including its header and padding.
constexpr std::size_t object_bytes(const Type& type, std::size_t length) {
  const std::size_t bytes = header_bytes + type.fixed_bytes + length * type.element_bytes;
  return (bytes + word_bytes - 1) & ~(word_bytes - 1);
}

inline const Type& type_of_object(const void* object) {
  return *reinterpret_cast<const Type*>(static_cast<const Word*>(object)[-1]);
}

// The number of trailing elements. Allocation sets it, and the collector relies on it.
class Length {
 public:
  Length() = default;
  Length(const Length&) = delete;
  Length& operator=(const Length&) = delete;

  operator std::size_t() const { return count_; }

 private:
  friend class Mutator;

  Word count_ = 0;
};

struct Layout {
  const char* name = "";
  SlotMap slots{};
  Mobility mobility = Mobility::movable;
  RawWords raw{};  // in an Element's layout, `raw.from_byte` is ignored
};

template <class T>
concept Described = std::is_same_v<decltype(T::layout()), Layout>;

template <class T>
concept VariableLength = requires { typename T::Element; };

template <class T>
concept Traced = requires(T& object, Visitor& visitor) { object.trace(visitor); };

namespace internal {

template <class T>
concept Weakened = requires { T::midden_strength; };

template <class T>
concept Container = T::midden_container;

template <VariableLength T>
constexpr void describe_elements(Type& type) {
  using Element = typename T::Element;
  // A non-moving type need not have standard layout. GCC and clang know its offsets anyway.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
  static_assert(std::is_same_v<decltype(T::length), Length> && offsetof(T, length) == 0,
                "a type with an Element starts with `midden::Length length`");
#pragma GCC diagnostic pop
  static_assert(std::is_trivially_copyable_v<Element> && alignof(Element) <= word_bytes,
                "elements are born as zeros, moved as bytes and aligned to at most 8");
  static_assert(!std::is_pointer_v<Element> || !Described<std::remove_pointer_t<Element>>,
                "an element that refers to an object is a Member, not a bare pointer");
  static_assert(!Weakened<Element>,
                "a Weak or an Ephemeron is an object of its own; hold a Member that points to it");
  static_assert(!Container<Element>,
                "a vector or a map is an object of its own; hold a Member that points to it");
  static_assert(!Traced<Element> || Traced<T>,
                "an element's trace() is called only by the trace() of the type that holds it");
  type.element_bytes = sizeof(Element);
  if constexpr (Described<Element>) {
    type.element_slots = Element::layout().slots;
    type.element_raw_words = Element::layout().raw.words;
  }
}

template <Described T>
constexpr Type describe() {
  constexpr Layout layout = T::layout();
  static_assert(alignof(T) <= word_bytes, "objects are aligned to 8 bytes, and no more");
  static_assert(layout.mobility == Mobility::non_moving ||
                    (std::is_trivially_copyable_v<T> && std::is_trivially_destructible_v<T>),
                "a movable type must be trivially relocatable; give any other type "
                "Mobility::non_moving in its layout");

  Type type{.name = layout.name, .fixed_bytes = sizeof(T), .slots = layout.slots};
  type.mobility = layout.mobility;
  type.raw = layout.raw;
  if constexpr (VariableLength<T>) describe_elements<T>(type);
  if constexpr (Traced<T>) {
    type.trace = [](void* object, Visitor& visitor) { static_cast<T*>(object)->trace(visitor); };
  }
  if constexpr (!std::is_trivially_destructible_v<T>) {
    type.destroy = [](void* object) { static_cast<T*>(object)->~T(); };
  }
  if constexpr (Weakened<T>) type.strength = T::midden_strength;
  return type;
}

}  // namespace internal

template <Described T>
inline constexpr Type type_of = internal::describe<T>();

// Returns an object's trailing array.
template <VariableLength T>
auto elements_of(T& object) {
  using Element = typename T::Element;
  using Viewed = std::conditional_t<std::is_const_v<T>, const Element, Element>;
  return std::span<Viewed>(reinterpret_cast<Viewed*>(&object + 1), object.length);
}

}  // namespace midden::inline MIDDEN_FLAVOUR
