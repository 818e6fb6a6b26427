#include "lox/table.h"

#include <bit>

namespace lox {
namespace {

// Returns the key's entry, or the free entry where the key belongs.
Table::Element& entry_for(Table& table, const String* key) {
  const std::span entries = midden::elements_of(table);
  for (std::size_t index = key->hash;; ++index) {
    Table::Element& entry = entries[index & (entries.size() - 1)];
    if (entry.key.get() == key || entry.key.get() == nullptr) return entry;
  }
}

}  // namespace

std::optional<Value> look_up(Table* table, const String* key) {
  if (table == nullptr) return std::nullopt;
  const Table::Element& entry = entry_for(*table, key);
  return entry.key.get() != nullptr ? std::optional(entry.value.get()) : std::nullopt;
}

Table* roomy_copy(Mutator& mutator, Table* table) {
  const std::size_t used = table != nullptr ? table->used : 0;
  const Rooted<Table*> original(mutator, table);
  Table* const copy = or_throw(mutator.make<Table>(std::bit_ceil(used + used / 2 + 3)));
  // `table` may be stale now. `original` is not.
  if (used == 0) return copy;
  for (const Table::Element& entry : midden::elements_of(*original.get())) {
    if (entry.key.get() != nullptr) put(mutator, *copy, entry.key.get(), entry.value.get());
  }
  return copy;
}

Table* with_room(Mutator& mutator, Table* table) {
  const bool has_room = table != nullptr && 4 * (table->used + 1) <= 3 * table->length;
  return has_room ? table : roomy_copy(mutator, table);
}

void put(Mutator& mutator, Table& table, String* key, Value value) {
  Table::Element& entry = entry_for(table, key);
  if (entry.key.get() == nullptr) {
    entry.key.store(mutator, key);
    ++table.used;
  }
  entry.value.store(mutator, value);
}

}  // namespace lox
