#include "heap/id_table.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// All heaps share one counter. At a billion IDs a second, it lasts five centuries.
ObjectId next_id() {
  static platform::Atomic<std::uint64_t> last;
  return static_cast<ObjectId>(last.fetch_add(1, std::memory_order_relaxed) + 1);
}

}  // namespace

IdTable::~IdTable() {
  by_object_.clear([this](Entry& entry) { drop(entry); });
}

ObjectId IdTable::assign(Ref object) {
  // Look under the lock, because another thread may have assigned an ID since the caller's peek.
  const platform::Lock lock(mutex_);
  if (const Entry* const rival = by_object_.find(object)) {
    probes_.hit(Probe::id_race);
    return rival->id;
  }
  Entry* const entry = pool_.acquire();
  if (entry == nullptr) {
    probes_.hit(Probe::scratch_failed);
    return ObjectId::none;
  }
  probes_.hit(Probe::id_assigned);
  entry->object = object;
  entry->id = next_id();
  by_id_.grow_if_crowded(probes_);
  by_id_.insert(*entry);
  // This comes last, because a thread that then peeks at the ID may at once look it up.
  by_object_.insert(*entry, probes_);
  return entry->id;
}

ObjectId IdTable::peek(Ref object) {
  const Entry* const entry = look_up(by_object_, object);
  return entry != nullptr ? entry->id : ObjectId::none;
}

void* IdTable::find(ObjectId id) {
  const Entry* const entry = look_up(by_id_, static_cast<std::uint64_t>(id));
  return entry != nullptr ? entry->object.pointer() : nullptr;
}

void IdTable::shrink() {
  pool_.pack([this](auto visit) { by_object_.for_each(visit); });
  by_object_.shrink_index();
  by_id_.shrink_if_sparse();
}

void IdTable::check_invariants() {
  by_object_.check_invariants();
  by_id_.check_invariants();
  MIDDEN_CHECK(by_object_.size() == by_id_.size(), "an ID is in both indexes");
}

void IdTable::drop(Entry& entry) {
  by_id_.erase(entry);
  pool_.release(entry);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
