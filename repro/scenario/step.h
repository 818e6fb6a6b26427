// A step of a scenario: an op from ops.h, its operands, and the points at which it is preempted.
//
// Every step is valid in every state. One that does not apply (a store into null, `allow` outside a
// scope) does nothing, so no edit of a scenario can make it meaningless. A step that needs the heap
// first attaches its thread, and first leaves native code.

#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "repro/scenario/ops.h"

namespace midden::repro {

inline constexpr std::size_t max_helpers = 8;  // of each heap
inline constexpr std::size_t max_helper_fibers = max_helpers * max_heaps;
inline constexpr std::size_t roots_per_kind = 8;

// How a root holds its value. All but `global` belong to one thread in one heap.
enum class RootKind : std::uint8_t {
  rooted,  // a Rooted; gone when the thread detaches
  stack,   // a word that a root callback reports; gone when the thread detaches
  handle,  // a Persistent, made on assignment and destroyed by `drop`; outlives its thread
  pin,     // a Pinned, likewise
  global,  // a Persistent that all threads of a heap share
};
inline constexpr auto root_kind_names =
    std::to_array<std::string_view>({"r", "stack", "handle", "pin", "global"});

// Written as the kind's name and the index: r0, pin3, global1.
struct Root {
  RootKind kind = RootKind::rooted;
  std::uint8_t index = 0;

  bool operator==(const Root&) const = default;
};

enum class Shape : std::uint8_t {
  leaf,      // 16 bytes, no slot
  pair,      // 32 bytes, 2 slots
  record,    // 72 bytes, 3 slots between raw words
  wide,      // 520 bytes, 4 slots that reach both ends of a slot map
  array,     // 24 bytes and LENGTH slots
  bytes,     // 24 bytes and LENGTH raw bytes
  table,     // 32 bytes with 1 slot, and LENGTH elements of slot, raw word, slot
  traced,    // like array, but traced by a callback and written through the owner barrier
  anchored,  // like array, but non-moving
  foreign,   // 40 bytes, non-moving, with a destructor and LENGTH slots off the heap
  tuple,     // 16 bytes and LENGTH slots, up to 64, all in a slot map: a type for each length
  mortal,    // like anchored, but with 32 bytes before its slots, and a destructor
};
inline constexpr auto shape_names =
    std::to_array<std::string_view>({"leaf", "pair", "record", "wide", "array", "bytes", "table",
                                     "traced", "anchored", "foreign", "tuple", "mortal"});

inline constexpr std::uint32_t max_tuple_slots = 64;
constexpr std::uint32_t tuple_slots(std::uint64_t length) {
  return length < max_tuple_slots ? static_cast<std::uint32_t>(length) : max_tuple_slots;
}

constexpr bool has_length(Shape shape) { return shape >= Shape::array; }

// The bytes that an object takes on the heap, header included.
constexpr std::uint64_t heap_bytes_of(Shape shape, std::uint64_t length) {
  switch (shape) {
    case Shape::leaf: return 16;
    case Shape::pair: return 32;
    case Shape::record: return 72;
    case Shape::wide: return 520;
    case Shape::bytes: return 24 + (length + 7) / 8 * 8;
    case Shape::table: return 32 + 24 * length;
    case Shape::foreign: return 40;
    case Shape::mortal: return 32 + 8 * length;
    case Shape::tuple: return 16 + 8 * std::uint64_t{tuple_slots(length)};
    case Shape::array:
    case Shape::traced:
    case Shape::anchored: break;
  }
  return 24 + 8 * length;
}

// What a finalizer does when it runs.
enum class Action : std::uint8_t {
  nothing,
  resurrect,  // stores its object in global0
  allocate,
  minor,
  major,
  compact,
  renew,  // registers a finalizer that does nothing on its object
};
inline constexpr auto action_names = std::to_array<std::string_view>(
    {"nothing", "resurrect", "allocate", "minor", "major", "compact", "renew"});

// The order in which an array lists the links of an ephemeron chain.
enum class Order : std::uint8_t { forward, backward, shuffled };
inline constexpr auto order_names =
    std::to_array<std::string_view>({"forward", "backward", "shuffled"});

// A switch point at which a thread drops to the lowest priority. Points count from the start of a
// step. A helper has no steps, so its points count in the step of the thread that led the latest
// pause.
struct Preemption {
  std::optional<std::uint32_t> helper{};  // null for the step's own thread
  std::uint32_t point = 0;
  std::uint32_t turn = 0;  // only the nth time that the step is performed; zero for every time

  std::strong_ordering operator<=>(const Preemption&) const = default;
};

// Fields that the step's op does not list keep their defaults.
struct Step {
  Op op = Op::poll;
  Root to{};
  Root from{};
  Root with{};
  Shape shape = Shape::leaf;
  Action action = Action::nothing;
  Order order = Order::forward;
  std::uint32_t length = 0;  // zero unless has_length(shape)
  std::uint32_t slot = 0;    // slots are taken modulo the object's count of them
  std::uint32_t from_slot = 0;
  std::uint32_t count = 0;
  // Bit k: the thread drops to the lowest priority at this step's switch point k. Written after the
  // operands as `@0,5`.
  std::uint64_t preemptions = 0;
  // Sorted: the preemptions that those bits cannot express. preemptions.h treats both alike.
  std::vector<Preemption> listed_preemptions{};

  bool operator==(const Step&) const = default;
};

}  // namespace midden::repro
