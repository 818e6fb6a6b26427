// The stable object IDs, indexed both by object and by ID.

#pragma once

#include <cstddef>

#include "heap/entry_pool.h"
#include "heap/object_table.h"
#include "midden/identity.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class IdTable {
 public:
  IdTable(const HeapGeometry& geometry, EntryCount& count, SharedProbes& probes)
      : probes_(probes), pool_(count), by_object_(geometry) {}
  ~IdTable();

  // Running mutators call these three functions. peek and find take the lock only if another thread
  // is growing an index at that moment. That is safe because only a pause removes or moves entries.
  ObjectId assign(Ref object);
  ObjectId peek(Ref object);
  void* find(ObjectId id);

  // Updates the entries like ObjectTable::follow, and drops the IDs of dead objects. Requires a
  // pause.
  template <class Locate>
  std::size_t follow(Extent extent, Locate locate, ProbeCounts& probes) {
    const auto locate_and_count = [&](Ref object) {
      const std::optional<Ref> now = locate(object);
      if (now != object) ++probes[now ? Probe::id_moved : Probe::id_dropped];
      return now;
    };
    return by_object_.follow(extent, locate_and_count, [this](Entry& entry) { drop(entry); });
  }

  // Requires a pause.
  template <class Visit>
  void for_each_id(Visit visit) {
    by_object_.for_each([&](const Entry& entry) { visit(entry.id); });
  }

  void promote_all() { by_object_.promote_all(); }
  // Frees the memory left unused by dropped IDs.
  void shrink();
  void check_invariants();

  // The fork handlers hold this lock across a fork.
  platform::Mutex& mutex() { return mutex_; }

 private:
  struct Entry;
  struct ById {
    static std::uint64_t key_of(const Entry& entry) { return static_cast<std::uint64_t>(entry.id); }
  };
  struct Entry : ObjectEntry, ChainLink<ById> {
    ObjectId id;

    void take_place_of(Entry& other) {
      ObjectEntry::take_place_of(other);
      ChainLink<ById>::take_place_of(other);
      id = other.id;
    }
  };

  template <class Index>
  Entry* look_up(Index& index, auto key) {
    if (const std::optional<Entry*> entry = index.try_find(key)) return *entry;
    probes_.hit(Probe::id_lookup_retried);
    const platform::Lock lock(mutex_);
    return index.find(key);
  }
  void drop(Entry& entry);

  SharedProbes& probes_;
  platform::Mutex mutex_;  // excludes other mutators; never held across a safepoint
  EntryPool<Entry> pool_;
  ObjectTable<Entry> by_object_;
  HashIndex<Entry, ById> by_id_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
