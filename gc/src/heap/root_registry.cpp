#include "heap/root_registry.h"

#include "platform/process_lock.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Requires the ProcessLock.
List<RootRegistry>& spare_registries() {
  static List<RootRegistry> spares;
  return spares;
}

}  // namespace

RootRegistry::Lease RootRegistry::lease(const HeapGeometry& geometry) {
  const platform::ProcessLock lock;
  RootRegistry* const spare = spare_registries().pop_front();
  Lease registry(spare != nullptr ? spare : new RootRegistry);
  registry->geometry_ = &geometry;
  return registry;
}

void RootRegistry::Recycle::operator()(RootRegistry* registry) const {
  const platform::ProcessLock lock;
  spare_registries().push_back(*registry);
}

void RootRegistry::set(PersistentNode& node, Word word, Hold hold) {
  const platform::Lock lock(mutex_);
  // Store under the lock. Otherwise the child of a fork could find a reference in an unlisted node.
  store_slot(node.word_, word);
  MIDDEN_CHECK(node.registry_ == nullptr || node.registry_ == this,
               "a handle is reset before it is used with another heap");
  node.registry_.store(this, std::memory_order_release);
  node.unlink();
  file(node, hold);
  count_change();
}

void RootRegistry::remove(PersistentNode& node) {
  const platform::Lock lock(mutex_);
  if (node.registry_ == this) orphan(node);
  count_change();
}

void RootRegistry::replace(PersistentNode& from, PersistentNode& to) {
  const platform::Lock lock(mutex_);
  if (from.registry_ != this) return;
  to.link_before(from);
  to.word_ = from.word_;
  to.registry_.store(this, std::memory_order_release);
  orphan(from);
}

void RootRegistry::add(RootCallback& callback) {
  const platform::Lock lock(mutex_);
  callbacks_.push_back(callback);
}

void RootRegistry::remove(RootCallback& callback) {
  const platform::Lock lock(mutex_);
  if (callback.registry_ == this) callback.unlink();
}

bool RootRegistry::has_young_pin() {
  const platform::Lock lock(mutex_);
  return pinned_.has_young();
}

void RootRegistry::promote_all() {
  const platform::Lock lock(mutex_);
  strong_.promote_all();
  pinned_.promote_all();
}

void RootRegistry::orphan_all(SharedProbes& probes) {
  const platform::Lock lock(mutex_);
  for (const Hold hold : {Hold::strong, Hold::pinned}) {
    while (PersistentNode* const node = list_of(hold).pop()) {
      probes.hit(Probe::handle_outlived_heap);
      orphan(*node);
    }
  }
  while (RootCallback* const callback = callbacks_.pop_front()) callback->registry_ = nullptr;
}

// `registry_` is written last, because the node's owner may free it as soon as that is null.
void RootRegistry::orphan(PersistentNode& node) {
  node.unlink();
  store_slot(node.word_, 0);
  node.registry_.store(nullptr, std::memory_order_release);
}

// If a callback forks while the roots are being visited, its thread already holds the lock.
void RootRegistry::lock_for_fork() {
  if (!is_being_visited_) mutex_.lock();
}

void RootRegistry::unlock_after_fork() {
  if (!is_being_visited_) mutex_.unlock();
}

void RootRegistry::orphan_if(bool (*is_lost)(const void* address)) {
  for (const Hold hold : {Hold::strong, Hold::pinned}) {
    list_of(hold).for_each([&](PersistentNode& node) {
      if (is_lost(&node)) orphan(node);
    });
  }
  callbacks_.for_each([&](RootCallback& callback) {
    // Keep the callback that forked in the list, because the visit continues from it.
    if (!is_lost(&callback) || &callback == running_callback_) return;
    callback.unlink();
    callback.registry_ = nullptr;
  });
}

void RootRegistry::reset_spares_in_child() {
  for (RootRegistry& spare : spare_registries()) spare.reset_lock_in_child();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
