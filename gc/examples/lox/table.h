// A map from names to values, in one heap object: an instance's fields, or a class's methods.
//
// It hashes the text of a key and never its address, so a move disturbs nothing.

#pragma once

#include <cstddef>
#include <optional>

#include "lox/objects.h"

namespace lox {

struct Table {
  struct Element {
    Member<String*> key;  // null in a free entry
    Member<Value> value;

    static constexpr Layout layout() {
      return {"entry", {offsetof(Element, key), offsetof(Element, value)}};
    }
  };

  midden::Length length;  // a power of two
  std::size_t used;

  static constexpr Layout layout() { return {"Table"}; }
};

// Each of these takes null for an empty table.

std::optional<Value> look_up(Table* table, const String* key);

// Safepoint. A new table with the same entries, and room for more.
Table* roomy_copy(Mutator& mutator, Table* table);

// Safepoint. The table itself if it has room for another key, and otherwise a roomy copy. Growing
// is a step of its own so that put() is no safepoint, and can take raw pointers.
Table* with_room(Mutator& mutator, Table* table);

// Requires room.
void put(Mutator& mutator, Table& table, String* key, Value value);

}  // namespace lox
