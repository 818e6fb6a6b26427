// The members of Persistent, Pinned and RootCallback that call into the RootRegistry.

#include <utility>

#include "midden/persistent.h"
#include "midden/root_callback.h"
#include "mutator/heap_state.h"
#include "mutator/thread_record.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {

PersistentNode& PersistentNode::operator=(PersistentNode&& other) noexcept {
  if (&other != this) {
    reset();
    take_over(other);
  }
  return *this;
}

void PersistentNode::set(MutatorState& mutator, Word word, Hold hold) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator sets a handle");
  mutator.heap->roots.set(*this, word, hold);
}

void PersistentNode::reset() noexcept {
  if (RootRegistry* const registry = registry_) registry->remove(*this);
}

void PersistentNode::take_over(PersistentNode& other) noexcept {
  RootRegistry* const registry = other.registry_;
  if (registry == nullptr) return;
  record_current_thread();
  registry->replace(other, *this);
}

}  // namespace internal

RootCallback::RootCallback(Mutator& mutator, const char* name,
                           std::function<void(Visitor&)> visit_roots)
    : name_(name), visit_roots_(std::move(visit_roots)), registry_(&state_of(mutator).heap->roots) {
  state_of(mutator).heap->roots.add(*this);
}

RootCallback::~RootCallback() {
  if (internal::RootRegistry* const registry = registry_) registry->remove(*this);
}

}  // namespace midden::inline MIDDEN_FLAVOUR
