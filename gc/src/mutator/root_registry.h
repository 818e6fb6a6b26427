// The roots that belong to a heap, not to one of its mutators: Persistents, pins and callbacks.

#pragma once

#include "heap/aged_list.h"
#include "heap/object.h"
#include "instruments/shared_probes.h"
#include "midden/persistent.h"
#include "midden/root_callback.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Any thread may remove or move a root at any time, so even a pause takes the lock.
class RootRegistry {
 public:
  explicit RootRegistry(const HeapGeometry& geometry) : geometry_(geometry) {}

  void set(PersistentNode& node, Word word, Hold hold);
  void remove(PersistentNode& node);
  void replace(PersistentNode& from, PersistentNode& to);

  void add(RootCallback& callback);
  void remove(RootCallback& callback);

  // `visit` is given each handle's word, and may rewrite it.
  template <class Visit>
  void for_each_handle(Hold hold, Extent extent, Visit visit) {
    const platform::Lock lock(mutex_);
    list_of(hold).take_each(extent, [&](PersistentNode& node) {
      visit(node.word_);
      file(node, hold);
    });
  }

  // `visit` is given each reported word, and the name of its callback.
  template <class Visit>
  void for_each_reported(Visit visit) {
    const platform::Lock lock(mutex_);
    for (const RootCallback& callback : callbacks_) {
      SlotVisitor visitor(geometry_, [&](Word& word) { visit(word, callback.name_); });
      callback.visit_roots_(visitor);
    }
  }

  bool has_young_pin();
  void promote_all();

  // At teardown: every root forgets the heap.
  void orphan_all(SharedProbes& probes);

 private:
  AgedList<PersistentNode>& list_of(Hold hold) { return hold == Hold::pinned ? pinned_ : strong_; }
  void file(PersistentNode& node, Hold hold) {
    list_of(hold).add(node, geometry_.refers_to_young(load_slot(node.word_)));
  }

  const HeapGeometry& geometry_;
  platform::Mutex mutex_;
  AgedList<PersistentNode> strong_;
  AgedList<PersistentNode> pinned_;
  List<RootCallback> callbacks_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
