// A map from names to values, in one heap object: an instance's fields, or a class's methods.
//
// The table hashes a key's text and not its address, so it stays valid when keys move.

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

// The functions below that take a Table* treat null as an empty table.

std::optional<Value> look_up(Table* table, const String* key);

// Safepoint. Returns a new table with the same entries, and room for more.
Table* roomy_copy(Mutator& mutator, Table* table);

// Safepoint. Returns `table` if it has room for another key, and otherwise a larger copy. Growth is
// a separate step so that put() is not a safepoint and can take raw pointers.
Table* with_room(Mutator& mutator, Table* table);

// Adds or replaces an entry. The table must have room for another key.
void put(Mutator& mutator, Table& table, String* key, Value value);

}  // namespace lox
