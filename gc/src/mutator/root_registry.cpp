#include "mutator/root_registry.h"

#include <utility>

namespace midden::inline MIDDEN_FLAVOUR::internal {

void RootRegistry::set(PersistentNode& node, Word word, Hold hold) {
  // Whoever files the node last sees the last word, however stores race.
  store_slot(node.word_, word);
  const platform::Lock lock(mutex_);
  MIDDEN_CHECK(node.registry_ == nullptr || node.registry_ == this,
               "a handle is reset before it is used with another heap");
  node.registry_ = this;
  node.unlink();
  file(node, hold);
}

void RootRegistry::remove(PersistentNode& node) {
  const platform::Lock lock(mutex_);
  node.unlink();
  node.registry_ = nullptr;
  node.word_ = 0;
}

void RootRegistry::replace(PersistentNode& from, PersistentNode& to) {
  const platform::Lock lock(mutex_);
  to.link_before(from);
  from.unlink();
  to.registry_ = std::exchange(from.registry_, nullptr);
  to.word_ = std::exchange(from.word_, 0);
}

void RootRegistry::add(RootCallback& callback) {
  const platform::Lock lock(mutex_);
  callbacks_.push_back(callback);
}

void RootRegistry::remove(RootCallback& callback) {
  const platform::Lock lock(mutex_);
  callback.unlink();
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
  for (const Hold hold : {Hold::strong, Hold::pinned}) {
    while (PersistentNode* const node = list_of(hold).pop()) {
      probes.hit(Probe::handle_outlived_heap);
      node->registry_ = nullptr;
      node->word_ = 0;
    }
  }
  while (RootCallback* const callback = callbacks_.pop_front()) callback->registry_ = nullptr;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
