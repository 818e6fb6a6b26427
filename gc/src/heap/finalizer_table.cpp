#include "heap/finalizer_table.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

bool FinalizerTable::add(const FinalizerCall& call) {
  const platform::Lock lock(mutex_);
  Entry* const entry = pool_.acquire();
  if (entry == nullptr) {
    probes_.hit(Probe::scratch_failed);
    return false;
  }
  entry->object = call.object;
  entry->finalizer = call.finalizer;
  entry->data = call.data;
  registered_.insert(*entry, probes_);
  return true;
}

std::size_t FinalizerTable::cancel(Ref object) {
  const platform::Lock lock(mutex_);
  std::size_t cancelled = 0;
  while (Entry* const entry = registered_.find(object)) {
    registered_.erase(*entry);
    pool_.release(*entry);
    probes_.hit(Probe::finalizer_cancelled);
    ++cancelled;
  }
  return cancelled;
}

void FinalizerTable::queue_all() {
  const platform::Lock lock(mutex_);
  registered_.clear([this](Entry& entry) { enqueue(entry); });
}

std::optional<FinalizerCall> FinalizerTable::take_queued() {
  const platform::Lock lock(mutex_);
  Entry* const entry = queued_.pop();
  if (entry == nullptr) return std::nullopt;
  const FinalizerCall call = entry->call();
  pool_.release(*entry);
  return call;
}

void FinalizerTable::shrink() {
  pool_.pack([this](auto visit) {
    registered_.for_each(visit);
    queued_.for_each(visit);
  });
  registered_.shrink_index();
}

void FinalizerTable::drop_all() {
  queue_all();
  while (take_queued()) probes_.hit(Probe::finalizer_dropped_at_teardown);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
