// Steps on finalizers, IDs and external bytes, and those that inspect the heap.
//
// On fibers, these calls take effect under a lock of the collector's and pass no switch point after
// it. So their events are recorded just after the call.

#include <algorithm>
#include <mutex>

#include "repro/runner/actor.h"

namespace midden::repro {
namespace {

// `find` can name no more.
constexpr std::size_t max_ids_kept = 256;

// A finalizer's `data` is taken up by its token, so it finds its actor through this.
thread_local ScenarioRun* draining_run = nullptr;

}  // namespace

bool Actor::add_finalizer(Word object, Action action, std::size_t owed_bytes) {
  if (pointer_in(object) == nullptr) return false;
  const auto token = std::bit_cast<FinalizerToken>(
      FinalizerData::of(++finalizers_added_ * max_threads + step_.thread, action, owed_bytes));
  const std::lock_guard lock(executor_);
  const std::uint64_t refusals = executor_.refusals(Resource::scratch);
  if (midden::add_finalizer(mutator(), pointer_in(object), finalize, std::bit_cast<void*>(token))) {
    record(event::FinalizerAdded{object, token});
    return true;
  }
  if (executor_.refusals(Resource::scratch) == refusals) {
    run_.report(Promise::memory, "needless-oom",
                "a finalizer was refused, and no allocation had failed");
  }
  return false;
}

void Actor::cancel_finalizers(Word object) {
  if (pointer_in(object) == nullptr) return;
  const std::lock_guard lock(executor_);
  record(
      event::FinalizersCancelled{object, midden::cancel_finalizers(mutator(), pointer_in(object))});
}

void Actor::queue_finalizers() {
  const std::lock_guard lock(executor_);
  queue_all_finalizers(mutator());
  record(event::AllFinalizersQueued{});
}

void Actor::run_finalizers() {
  draining_run = &run_;
  midden::run_finalizers(mutator());
  own_roots_->activity.drained_at = own_roots_->activity.allocated_bytes;
  // On real threads, another thread's finalizer may have left the queue and not yet be recorded.
  if (run_.scenario().threads.size() == 1) record(event::QueueFoundEmpty{});
}

void Actor::finalize(Mutator& /*mutator*/, Handle<void*> object, void* token) {
  Actor& actor = draining_run->current_actor();
  const auto data = std::bit_cast<FinalizerData>(token);
  {
    const std::lock_guard lock(actor.executor_);
    actor.record(event::FinalizerRan{object.word(), std::bit_cast<FinalizerToken>(data)});
  }
  actor.executor_.note_progress();
  if (data.owed_bytes() != 0) actor.remove_external_bytes(data.owed_bytes());
  actor.own_roots_->push_temporary(object.word(), RootSnapshot::Role::temporary);
  actor.act(data.action(), object);
  actor.own_roots_->pop_temporary();
}

void Actor::act(Action action, Handle<void*> object) {
  switch (action) {
    case Action::nothing: break;
    case Action::resurrect: set({RootKind::global, 0}, object.word()); break;
    case Action::allocate: allocate(Shape::wide, 0, Purpose::garbage); break;
    case Action::minor: collect(Collection::minor); break;
    case Action::major: collect(Collection::major); break;
    case Action::compact: collect(Collection::compacting); break;
    case Action::renew: add_finalizer(object.word(), Action::nothing); break;
  }
}

void Actor::take_id(Word object) {
  if (pointer_in(object) == nullptr) return;
  const std::lock_guard lock(executor_);
  const std::uint64_t refusals = executor_.refusals(Resource::scratch);
  const ObjectId id = id_of(mutator(), pointer_in(object));
  if (id != ObjectId::none) {
    if (ids_.size() != max_ids_kept) ids_.push_back(id);
    record(event::IdRead{object, static_cast<IdValue>(id), true});
  } else if (executor_.refusals(Resource::scratch) == refusals) {
    run_.report(Promise::memory, "needless-oom", "an ID was refused, and no allocation had failed");
  }
}

void Actor::peek_id(Word object) {
  if (pointer_in(object) == nullptr) return;
  const std::lock_guard lock(executor_);
  record(event::IdRead{object, static_cast<IdValue>(midden::peek_id(mutator(), pointer_in(object))),
                       false});
}

Word Actor::find(std::uint32_t nth) {
  if (ids_.empty()) return 0;
  const ObjectId id = ids_[nth % ids_.size()];
  const std::lock_guard lock(executor_);
  const void* const object = midden::find(mutator(), id);
  record(event::IdLookedUp{static_cast<IdValue>(id), reinterpret_cast<Address>(object)});
  return reference_to(object);
}

void Actor::charge(std::size_t bytes) {
  own_roots_->external_bytes += bytes;
  add_external_bytes(bytes);
}

void Actor::refund(std::size_t bytes) {
  bytes = std::min(bytes, own_roots_->external_bytes);
  own_roots_->external_bytes -= bytes;
  remove_external_bytes(bytes);
}

void Actor::own(Word object, std::size_t bytes) {
  if (pointer_in(object) == nullptr) return;
  const Temporary owner(*own_roots_, object);
  add_external_bytes(bytes);
  if (const Object held(pointer_in(owner.get())); held.form().kind == Kind::foreign) {
    held.owe_external_bytes(bytes);
  } else if (!add_finalizer(owner.get(), Action::nothing, bytes)) {
    remove_external_bytes(bytes);
  }
}

void Actor::add_external_bytes(std::size_t bytes) {
  own_roots_->count_allocation(bytes);
  record(event::Charged{bytes, collectable()});
  mutator().add_external_bytes(bytes);
}

void Actor::remove_external_bytes(std::size_t bytes) {
  record(event::Refunded{bytes});
  tested_->heap().remove_external_bytes(bytes);
}

void Actor::walk() {
  if (own_roots_->in_scope()) return;
  event::Walked walked;
  walk_heap(mutator(), [&](const ObjectInfo& info) {
    walked.objects.push_back(reinterpret_cast<Address>(info.object));
  });
  record(own_roots_->last_pause, std::move(walked));
}

void Actor::explain(Root root) {
  void* const pointer = pointer_in(get(root));
  if (pointer == nullptr || own_roots_->in_scope()) return;
  const Temporary asking(*own_roots_, pointer, RootSnapshot::Role::asking);
  own_roots_->drop(root, tested_->globals());
  const std::optional<RetentionPath> path = why_alive(mutator(), asking.handle());

  event::Explained explained{step_.thread, reinterpret_cast<Address>(asking.get()), {}};
  if (path) {
    for (const RetentionPath::Step& step : path->steps)
      explained.path.push_back(reinterpret_cast<Address>(step.target.object));
  }
  record(own_roots_->last_pause, std::move(explained));
}

}  // namespace midden::repro
