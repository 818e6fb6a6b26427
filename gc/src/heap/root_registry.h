// The roots that belong to a heap, not to one of its mutators: Persistents, pins and callbacks.

#pragma once

#include <memory>

#include "heap/aged_list.h"
#include "heap/object.h"
#include "heap/shared_probes.h"
#include "midden/persistent.h"
#include "midden/root_callback.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Any thread may remove or move a root at any time, so even a pause takes the lock.
//
// A thread may be about to take that lock while the heap is being destroyed. So a registry is never
// freed, only recycled for a later heap, and the thread rechecks its root once it has the lock.
class RootRegistry : public Link<> {
 public:
  struct Recycle {
    void operator()(RootRegistry* registry) const;
  };
  using Lease = std::unique_ptr<RootRegistry, Recycle>;
  static Lease lease(const HeapGeometry& geometry);

  void set(PersistentNode& node, Word word, Hold hold);
  void remove(PersistentNode& node);
  void replace(PersistentNode& from, PersistentNode& to);

  void add(RootCallback& callback);
  void remove(RootCallback& callback);

  // `visit` is given each handle's word, and may rewrite it.
  template <class Visit>
  void for_each_handle(Hold hold, Extent extent, Visit visit) {
    const platform::Lock lock(mutex_);
    is_being_visited_ = true;
    list_of(hold).take_each(extent, [&](PersistentNode& node) {
      visit(node.word_);
      file(node, hold);
    });
    is_being_visited_ = false;
  }

  // `visit` is given each reported word, and the name of its callback.
  template <class Visit>
  void for_each_reported(Visit visit) {
    const platform::Lock lock(mutex_);
    is_being_visited_ = true;
    for (const RootCallback& callback : callbacks_) {
      SlotVisitor visitor(*geometry_, [&](Word& word) { visit(word, callback.name_); });
      running_callback_ = &callback;
      callback.visit_roots_(visitor);
    }
    running_callback_ = nullptr;
    is_being_visited_ = false;
  }

  // Returns the callback whose words for_each_reported is visiting.
  const RootCallback* running_callback() const { return running_callback_; }

  // Returns a count that rises whenever a handle is set or reset. Any thread may call this.
  std::uint64_t change_count() const { return changes_.glance(); }

  bool has_young_pin();
  void promote_all();

  // Detaches every root from the heap, at teardown.
  void orphan_all(SharedProbes& probes);

  // These two require that no other thread is working in a pause.
  void lock_for_fork();
  void unlock_after_fork();
  // The child of a fork calls these three. orphan_if detaches the roots whose own addresses satisfy
  // `is_lost`.
  void orphan_if(bool (*is_lost)(const void* address));
  void reset_lock_in_child() { std::construct_at(&mutex_); }
  static void reset_spares_in_child();

 private:
  static void orphan(PersistentNode& node);
  void count_change() { changes_.set_exclusive(changes_.get_exclusive() + 1); }

  AgedList<PersistentNode>& list_of(Hold hold) { return hold == Hold::pinned ? pinned_ : strong_; }
  void file(PersistentNode& node, Hold hold) {
    list_of(hold).add(node, geometry_->refers_to_young(load_slot(node.word_)));
  }

  const HeapGeometry* geometry_ = nullptr;
  platform::Mutex mutex_;
  AgedList<PersistentNode> strong_;
  AgedList<PersistentNode> pinned_;
  List<RootCallback> callbacks_;
  platform::Atomic<std::uint64_t> changes_;
  bool is_being_visited_ = false;  // a pause's leader holds the lock and is visiting roots
  const RootCallback* running_callback_ = nullptr;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
