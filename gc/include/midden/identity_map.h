// Maps keyed by identity. Each is an object on the heap: root it, or hold it in a Member.
//
//   using Notes = midden::WeakIdentityMap<Pair*, Text*>;
//   const midden::Rooted<Notes*> notes(mutator, Notes::make(mutator));
//   if (notes.get() == nullptr || !notes->set(mutator, pair, text)) return out_of_memory();
//   if (const std::optional<Text*> note = notes->get(mutator, pair.get())) use(*note);
//   for (std::size_t cursor = 0; const auto entry = notes->next(cursor);) use(entry->value);
//
// An IdentityMap holds its keys and values. A WeakIdentityMap holds a value only while something
// else holds its key, as an Ephemeron does, and the entry is gone once the key is freed.
//
// Two keys are the same if they are the same word, tag and all. An object is hashed by its ID,
// which only adding it assigns; any other word, null included, is hashed as it is and never dies.
// The hash is keyed by a secret from the operating system, so a script cannot choose keys that
// collide. Nothing but the time that a call takes depends on the secret.
//
// A safepoint here keeps the map alive, but may move it like any other object. If there is no room
// it gives false, and leaves the entries as they were.
//
// `get`, `set` and `erase` take constant time, expected and amortised. Erased and dead entries use
// up capacity until none is left. Then `set` drops them, and makes the capacity two to four times
// the size. Threads may read at the same time; one that writes needs a lock against all others.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/identity.h"
#include "midden/internal/map_table.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {

template <Storable Key, Storable Value, template <Storable, Storable> class Holding>
class BasicIdentityMap {
 public:
  struct Entry {
    Key key;
    Value value;
  };

  // Safepoint. Empty, or null if there is no room.
  [[nodiscard]] static BasicIdentityMap* make(Mutator& mutator) {
    return static_cast<BasicIdentityMap*>(mutator.allocate(type_of<BasicIdentityMap>));
  }

  // A weak map walks its entries to count them, and any safepoint may leave it fewer.
  std::size_t size() const { return table_.get() != nullptr ? table_->count_live() : 0; }
  // At most 2^31.
  std::size_t capacity() const { return table_.get() != nullptr ? table_->length : std::size_t{0}; }

  std::optional<Value> get(Mutator& mutator, Key key) const {
    const std::uint32_t* const link = link_to(mutator, key);
    if (link == nullptr) return std::nullopt;
    return table_->row(*link - 1).pair.value();
  }

  // Safepoint, if the key is new.
  [[nodiscard]] bool set(Mutator& mutator, Handle<Key> key, Handle<Value> value) {
    if (const std::uint32_t* const link = link_to(mutator, key.get())) {
      table_->row(*link - 1).pair.set_value(mutator, value.get());
      return true;
    }
    const Rooted<BasicIdentityMap*> self(mutator, this);
    // The room that is lacking may be what dead entries take up.
    return add(mutator, self, key, value) ||
           (self->pack(mutator) != 0 && add(mutator, self, key, value));
  }

  // False if the key is absent.
  bool erase(Mutator& mutator, Key key) {
    std::uint32_t* const link = link_to(mutator, key);
    if (link != nullptr) table_->remove(mutator, *link);
    return link != nullptr;
  }

  // Walks the entries in the order in which their keys were added, from a `cursor` of zero. The map
  // may change in any way between steps, with any number of walks open. A walk meets each entry
  // once, those added on its way included, unless the entry is gone by its turn. A key that is
  // erased and set again is a new entry. A cursor at the end goes on with whatever is added later.
  //
  // A whole walk takes linear time. Its first step after the table is repacked is a binary search.
  std::optional<Entry> next(std::size_t& cursor) const {
    const auto* const row = table_.get() != nullptr ? table_->advance(cursor) : nullptr;
    if (row == nullptr) return std::nullopt;
    return Entry{row->pair.key(), row->pair.value()};
  }

  // Safepoint. Drops the erased and dead entries now, and makes the capacity as small as it can be.
  bool shrink_to_fit(Mutator& mutator) {
    pack(mutator);
    const std::size_t count = size();
    if (count == 0) clear(mutator);
    return rows_for(count) >= capacity() || resize(mutator, rows_for(count));
  }

  void clear(Mutator& mutator) { table_.store(mutator, nullptr); }

  static constexpr Layout layout() {
    return {.name = Pair::is_weak ? "WeakIdentityMap" : "IdentityMap",
            .slots = {offsetof(BasicIdentityMap, table_)},
            .raw = {.words = {offsetof(BasicIdentityMap, next_serial_)}}};
  }
  static constexpr bool midden_container = true;

 private:
  using Pair = Holding<Key, Value>;
  using Table = MapTable<Pair>;

  BasicIdentityMap() = default;

  std::uint32_t* link_to(Mutator& mutator, Key key) const {
    if (table_.get() == nullptr) return nullptr;
    const std::optional<KeyIdentity> identity = KeyIdentity::of(mutator, key, peek_id);
    if (!identity) return nullptr;
    std::uint32_t& link = table_->link_to(*identity, std::bit_cast<Word>(key));
    return link != 0 ? &link : nullptr;
  }

  static bool add(Mutator& mutator, Handle<BasicIdentityMap*> self, Handle<Key> key,
                  Handle<Value> value) {
    const bool full = self->capacity() == 0 || self->table_->used == self->capacity();
    if (full && !self->resize(mutator, rows_for(2 * self->size()))) return false;
    const auto contents = Pair::prepare(mutator, key, value);
    if (!contents) return false;
    const std::optional<KeyIdentity> identity = KeyIdentity::of(mutator, key.get(), id_of);
    if (identity) self->table_->append(mutator, *identity, self->next_serial_++, *contents);
    return identity.has_value();
  }

  static std::size_t rows_for(std::size_t count) {
    return std::bit_ceil(std::max(count, Table::min_rows));
  }

  bool resize(Mutator& mutator, std::size_t rows) {
    const Rooted<BasicIdentityMap*> self(mutator, this);
    Table* const table = rows <= Table::max_rows ? mutator.make<Table>(rows) : nullptr;
    if (table == nullptr) return false;
    table->hash = &default_keyed_hash();
    if (self->capacity() != 0) self->table_->pack_into(mutator, *table);
    self->table_.store(mutator, table);
    return true;
  }

  std::size_t pack(Mutator& mutator) {
    return capacity() != 0 ? table_->pack_into(mutator, *table_.get()) : 0;
  }

  Member<Table*> table_;
  std::uint64_t next_serial_;  // not in the table, since a walk outlasts `clear`
};

}  // namespace internal

// Key and Value are each a pointer to an object, or the runtime's tagged word.
template <Storable Key, Storable Value>
using IdentityMap = internal::BasicIdentityMap<Key, Value, internal::StrongPair>;
template <Storable Key, Storable Value>
using WeakIdentityMap = internal::BasicIdentityMap<Key, Value, internal::WeakPair>;

}  // namespace midden::inline MIDDEN_FLAVOUR
