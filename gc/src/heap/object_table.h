#pragma once

#include <cstddef>
#include <optional>

#include "heap/aged_list.h"
#include "heap/hash_index.h"
#include "heap/object.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct ObjectEntry;

struct ByObject {
  static std::uint64_t key_of(const ObjectEntry& entry);
};

// The base class of an off-heap record about an object. The record follows the object when it
// moves, but does not keep it alive.
struct ObjectEntry : Link<>, ChainLink<ByObject> {
  Ref object;

  void take_place_of(ObjectEntry& other) {
    Link<>::take_place_of(other);
    ChainLink<ByObject>::take_place_of(other);
    object = other.object;
  }

  bool is_young(const HeapGeometry& geometry) const { return geometry.is_young(object.address()); }
};

inline std::uint64_t ByObject::key_of(const ObjectEntry& entry) { return entry.object.address(); }

// Indexes entries by their object's address and by its generation. The table does not own them.
template <class Entry>
class ObjectTable {
 public:
  explicit ObjectTable(const HeapGeometry& geometry) : geometry_(geometry) {}

  void insert(Entry& entry, SharedProbes& probes) {
    index_.grow_if_crowded(probes);
    index_.insert(entry);
    file(entry);
  }

  void erase(Entry& entry) {
    index_.erase(entry);
    entry.Link<>::unlink();
  }

  Entry* find(Ref object) { return index_.find(object.address()); }
  std::optional<Entry*> try_find(Ref object) { return index_.try_find(object.address()); }

  // Updates each entry within `extent` to the address that `locate` returns for its object. If
  // `locate` returns nullopt, the entry is erased and passed to `lost`. Returns the number of
  // entries visited.
  template <class Locate, class Lost>
  std::size_t follow(Extent extent, Locate locate, Lost lost) {
    std::size_t count = 0;
    aged_.take_each(extent, [&](Entry& entry) {
      ++count;
      const std::optional<Ref> now = locate(entry.object);
      if (!now) {
        index_.erase(entry);
        lost(entry);
        return;
      }
      if (*now != entry.object) {
        index_.erase(entry);
        entry.object = *now;
        index_.insert(entry);
      }
      file(entry);
    });
    return count;
  }

  template <class Visit>
  void for_each(Visit visit) {
    aged_.for_each(visit);
  }

  void shrink_index() { index_.shrink_if_sparse(); }

  void promote_all() { aged_.promote_all(); }

  // Erases every entry, and hands each to `lost`.
  template <class Lost>
  void clear(Lost lost) {
    follow(Extent::all, [](Ref) { return std::optional<Ref>(); }, lost);
  }

  std::size_t size() const { return index_.size(); }

  void check_invariants() {
    index_.check_invariants();
    aged_.check_invariants([this](const Entry& entry) { return entry.is_young(geometry_); });
    std::size_t count = 0;
    aged_.for_each([&](const Entry& /*entry*/) { ++count; });
    MIDDEN_CHECK(count == size(), "an entry is both indexed and filed");
  }

 private:
  void file(Entry& entry) { aged_.add(entry, entry.is_young(geometry_)); }

  const HeapGeometry& geometry_;
  HashIndex<Entry, ByObject> index_;
  AgedList<Entry> aged_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
