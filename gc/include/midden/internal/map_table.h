// The hash table behind an identity map.
//
// Rows are filled in order, so the order of a walk owes nothing to the hashes. Row i also heads the
// chain of bucket i, which makes the whole table one allocation.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "midden/member.h"
#include "midden/rooted.h"
#include "midden/weak.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// How a row holds its key and its value. `prepare` is a safepoint, and gives what `store` takes.
template <Storable Key, Storable Value>
struct StrongPair {
  struct Contents {
    Key key = std::bit_cast<Key>(Word{0});
    Value value = std::bit_cast<Value>(Word{0});
  };
  static constexpr bool is_weak = false;
  static constexpr SlotMap slots{0, word_bytes};

  static std::optional<Contents> prepare(Mutator& /*mutator*/, Handle<Key> key,
                                         Handle<Value> value) {
    return Contents{key.get(), value.get()};
  }
  Contents load() const { return {key(), value()}; }
  void store(Mutator& mutator, Contents contents) {
    key_slot.store(mutator, contents.key);
    set_value(mutator, contents.value);
  }

  Key key() const { return key_slot.get(); }
  Value value() const { return value_slot.get(); }
  void set_value(Mutator& mutator, Value value) { value_slot.store(mutator, value); }

  Member<Key> key_slot;
  Member<Value> value_slot;
};

template <Storable Key, Storable Value>
struct WeakPair {
  using Contents = Ephemeron<Key, Value>*;
  static constexpr bool is_weak = true;
  static constexpr SlotMap slots{0};

  static std::optional<Contents> prepare(Mutator& mutator, Handle<Key> key, Handle<Value> value) {
    auto* const made = Ephemeron<Key, Value>::make(mutator, key, value);
    return made != nullptr ? std::optional(made) : std::nullopt;
  }
  Contents load() const { return ephemeron.get(); }
  void store(Mutator& mutator, Contents contents) { ephemeron.store(mutator, contents); }

  Key key() const { return ephemeron->key(); }
  Value value() const { return ephemeron->value(); }
  void set_value(Mutator& mutator, Value value) { ephemeron->set_value(mutator, value); }

  Member<Contents> ephemeron;
};

// Tells a key that was cleared from one that was the all-zero word to begin with.
enum class KeyKind : std::uint8_t { none, word, object };

struct KeyHash {
  // IDs are consecutive, and tagged words may differ only in their highest bits.
  static KeyHash of(KeyKind kind, Word identity) {
    for (int round = 0; round != 2; ++round) {
      identity = (identity ^ (identity >> 32U)) * 0x9e37'79b9'7f4a'7c15;
    }
    return {static_cast<std::uint32_t>(identity >> 32U), kind};
  }

  std::uint32_t bits;
  KeyKind kind;
};

template <class Pair>
struct MapRow {
  bool is_live() const {
    if (hash.kind != KeyKind::object) return hash.kind == KeyKind::word;
    return std::bit_cast<Word>(pair.key()) != 0;
  }

  static constexpr Layout layout() {
    return {.name = "MapRow",
            .slots = Pair::slots,
            .raw = {.words = {offsetof(MapRow, hash), offsetof(MapRow, head)}}};
  }

  Pair pair;
  KeyHash hash;
  // Links count rows from 1, and zero ends a chain.
  std::uint32_t head;
  std::uint32_t next;
};

// None of its calls is a safepoint.
template <class Pair>
struct MapTable {
  using Element = MapRow<Pair>;
  static constexpr std::size_t min_rows = 4;
  static constexpr std::size_t max_rows = std::size_t{1} << 31U;

  Element& row(std::size_t index) { return elements_of(*this)[index]; }
  std::uint32_t& head_for(KeyHash hash) { return row(hash.bits & (length - 1)).head; }

  // The link that leads to the key's row, or the zero that ends its chain.
  std::uint32_t& link_to(KeyHash hash, Word key) {
    std::uint32_t* link = &head_for(hash);
    while (*link != 0) {
      Element& linked = row(*link - 1);
      if (std::bit_cast<Word>(linked.pair.key()) == key && linked.is_live()) break;
      link = &linked.next;
    }
    return *link;
  }

  // Requires an unused row.
  void append(Mutator& mutator, KeyHash hash, typename Pair::Contents contents) {
    Element& added = row(used++);
    added.pair.store(mutator, contents);
    added.hash = hash;
    added.next = std::exchange(head_for(hash), used);
  }

  void remove(Mutator& mutator, std::uint32_t& link) {
    Element& removed = row(link - 1);
    link = removed.next;
    vacate(mutator, removed);
    ++erased;
  }

  std::size_t count_live() {
    if constexpr (!Pair::is_weak) return used - erased;
    std::size_t live = 0;
    for (const Element& each : elements_of(*this).first(used)) live += each.is_live() ? 1U : 0U;
    return live;
  }

  // Packs the live rows into `to`, which is new or is this table. Says how many it left behind.
  std::size_t pack_into(Mutator& mutator, MapTable& to) {
    const std::size_t count = used;
    for (Element& each : elements_of(*this)) each.head = 0;
    used = erased = 0;
    for (Element& each : elements_of(*this).first(count)) {
      const bool live = each.is_live();
      const KeyHash hash = each.hash;
      const auto contents = each.pair.load();
      vacate(mutator, each);
      if (live) to.append(mutator, hash, contents);
    }
    return count - to.used;
  }

  static void vacate(Mutator& mutator, Element& vacated) {
    vacated.pair.store(mutator, {});
    vacated.hash.kind = KeyKind::none;
  }

  static constexpr Layout layout() {
    return {.name = "MapTable", .raw = {.words = {offsetof(MapTable, used)}}};
  }

  Length length;         // a power of two
  std::uint32_t used;    // rows, erased and dead ones included
  std::uint32_t erased;  // of those
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
