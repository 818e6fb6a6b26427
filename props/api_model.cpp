#include "props/api_model.h"

#include <rapidcheck.h>

#include <map>

#include "repro/runner/heap_config.h"

namespace midden::props {
namespace {

Serial serial_of(const Cell* cell) { return cell != nullptr ? cell->serial : 0; }

}  // namespace

std::set<Serial> Model::reachable() const {
  std::set<Serial> reached;
  std::vector<Serial> pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const Serial serial = pending.back();
    pending.pop_back();
    if (serial == 0 || !reached.insert(serial).second) continue;
    pending.insert(pending.end(), objects[serial].slots.begin(), objects[serial].slots.end());
  }
  return reached;
}

Runtime::Runtime(const repro::HeapSettings& settings) : heap_(repro::config_for(settings)) {}

Cell* Runtime::get(std::size_t root) const {
  return root < handles_.size() ? handles_.at(root).get() : pin_.get();
}

void Runtime::set(std::size_t root, Cell* cell) {
  if (root < handles_.size()) return handles_.at(root).set(mutator_, cell);
  pin_.set(mutator_, cell);
  pinned_at_ = cell;
}

void Runtime::watch(std::size_t root) {
  const Rooted<Cell*> cell(mutator_, get(root));
  Weak<Cell*>* const weak = Weak<Cell*>::make(mutator_, cell);
  watches_.push_back({cell->serial, {mutator_, weak}, id_of(mutator_, cell.get())});
  const Finalizer note = [](Mutator& /*mutator*/, Handle<void*> object, void* finalized) {
    static_cast<std::multiset<Serial>*>(finalized)->insert(
        static_cast<Cell*>(object.get())->serial);
  };
  RC_ASSERT(add_finalizer(mutator_, cell.get(), note, &finalized_));
}

std::size_t Runtime::quiesce() {
  std::size_t rounds = 0;
  do {
    mutator_.collect();
    ++rounds;
  } while (run_finalizers(mutator_) != 0);
  return rounds;
}

void Runtime::check_against(const Model& model) {
  RC_ASSERT(pin_.get() == pinned_at_);
  std::map<Serial, Cell*> seen{{0, nullptr}};
  std::vector<std::pair<Serial, Cell*>> pending;
  for (std::size_t root = 0; root != model_roots; ++root)
    pending.emplace_back(model.roots.at(root), get(root));
  while (!pending.empty()) {
    const auto [serial, cell] = pending.back();
    pending.pop_back();
    const auto [known, fresh] = seen.emplace(serial, cell);
    RC_ASSERT(known->second == cell);
    if (!fresh) continue;
    RC_ASSERT(serial_of(cell) == serial);
    for (std::size_t slot = 0; slot != model_slots; ++slot) {
      pending.emplace_back(model.objects[serial].slots.at(slot), cell->slot(slot).get());
    }
  }
  for (const Watch& watch : watches_) check_watch(watch, model, seen.contains(watch.serial));
}

// Between becoming unreachable and being freed for certain, an object may be in any state but a
// wrong one.
void Runtime::check_watch(const Watch& watch, const Model& model, bool reachable) {
  const Cell* const by_weak = watch.weak->get();
  const auto* const by_id = static_cast<const Cell*>(find(mutator_, watch.id));
  const std::size_t finalized = finalized_.count(watch.serial);
  if (by_id != nullptr) RC_ASSERT(by_id->serial == watch.serial);
  if (by_weak != nullptr) RC_ASSERT(by_weak == by_id);
  if (reachable) RC_ASSERT(by_weak != nullptr && finalized == 0U);
  if (model.objects[watch.serial].freed) RC_ASSERT(by_id == nullptr && finalized == 1U);
}

std::size_t Runtime::count_cells() {
  std::size_t cells = 0;
  walk_heap(mutator_,
            [&](const ObjectInfo& info) { cells += info.type == &type_of<Cell> ? 1 : 0; });
  return cells;
}

}  // namespace midden::props
