// The heap's finalizers. An entry starts in the registered table, which does not keep its object
// alive. When the object dies, the same entry moves to the queue, which keeps the object alive
// until the finalizer runs.

#pragma once

#include <cstddef>
#include <optional>

#include "heap/entry_pool.h"
#include "heap/object_table.h"
#include "midden/finalizer.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct FinalizerCall {
  Ref object;
  Finalizer finalizer;
  void* data;
};

class FinalizerTable {
 public:
  FinalizerTable(const HeapGeometry& geometry, EntryCount& count, SharedProbes& probes)
      : geometry_(geometry), probes_(probes), pool_(count), registered_(geometry) {}

  // Running mutators call these four functions.
  bool add(const FinalizerCall& call);
  std::size_t cancel(Ref object);
  void queue_all();
  std::optional<FinalizerCall> take_queued();

  // The remaining functions require a pause.

  // Replaces each queued entry's object with the result of `relocate`.
  template <class Relocate>
  void relocate_queued(Extent extent, Relocate relocate) {
    queued_.take_each(extent, [&](Entry& entry) {
      entry.object = relocate(entry.object);
      enqueue(entry);
    });
  }

  template <class Visit>
  void for_each_queued(Visit visit) {
    queued_.for_each([&](const Entry& entry) { visit(entry.call()); });
  }

  template <class Visit>
  void for_each_registered(Visit visit) {
    registered_.for_each([&](const Entry& entry) { visit(entry.call()); });
  }

  // Updates the registered entries like ObjectTable::follow. Each dead object is passed to
  // `revive`, and its finalizer is queued. All dead objects are found before any is revived,
  // because reviving one must not save another from finalization.
  template <class Locate, class Revive>
  std::size_t follow(Extent extent, Locate locate, Revive revive) {
    List<Entry> due;
    const std::size_t count =
        registered_.follow(extent, locate, [&](Entry& entry) { due.push_back(entry); });
    while (Entry* const entry = due.pop_front()) {
      entry->object = revive(entry->object);
      enqueue(*entry);
    }
    return count;
  }

  void promote_queued() { queued_.promote_all(); }
  void promote_all() {
    promote_queued();
    registered_.promote_all();
  }

  // Frees the memory left unused by finalizers that have run or been cancelled.
  void shrink();

  void check_invariants() {
    registered_.check_invariants();
    queued_.check_invariants([this](const Entry& entry) { return entry.is_young(geometry_); });
  }

  // Discards every finalizer without running it, at heap teardown.
  void drop_all();

  // The fork handlers hold this lock across a fork.
  platform::Mutex& mutex() { return mutex_; }

 private:
  struct Entry : ObjectEntry {
    Finalizer finalizer;
    void* data;

    void take_place_of(Entry& other) {
      ObjectEntry::take_place_of(other);
      finalizer = other.finalizer;
      data = other.data;
    }
    FinalizerCall call() const { return {object, finalizer, data}; }
  };

  void enqueue(Entry& entry) { queued_.add(entry, entry.is_young(geometry_)); }

  const HeapGeometry& geometry_;
  SharedProbes& probes_;
  platform::Mutex mutex_;  // excludes other mutators; never held across a safepoint
  EntryPool<Entry> pool_;
  ObjectTable<Entry> registered_;
  AgedList<Entry> queued_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
