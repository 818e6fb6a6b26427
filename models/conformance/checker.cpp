#include "models/conformance/checker.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace midden::models {
namespace {

using relocation::Event;
using relocation::EventKind;

// A Slot is a root's address or a place in the finalizers' queue, under a tag; or else an object
// above a position in it.
constexpr std::uint64_t root_tag = std::uint64_t{1} << 63U;
constexpr std::uint64_t queue_tag = std::uint64_t{1} << 62U;
constexpr unsigned position_bits = 32;

Slot slot_of(const Census::Reference& reference, Object holder) {
  if (reference.kind == EventKind::queued_finalizer) return Slot{queue_tag | reference.number};
  if (holder == Object::none) return Slot{root_tag | reference.number};
  return Slot{fmt::underlying(holder) << position_bits | reference.number};
}

std::string describe_slot(Slot slot) {
  const std::uint64_t bits = fmt::underlying(slot);
  if ((bits & root_tag) != 0) return fmt::format("root at {:#x}", bits - root_tag);
  if ((bits & queue_tag) != 0) return fmt::format("queued finalizer {}", bits - queue_tag);
  return fmt::format("slot {} of {}", static_cast<std::uint32_t>(bits),
                     print(Object{bits >> position_bits}));
}

bool begins_cycle(EventKind kind) {
  return kind == EventKind::minor_began || kind == EventKind::major_began;
}

bool is_milestone(EventKind kind) {
  return begins_cycle(kind) || kind == EventKind::compaction_began ||
         kind == EventKind::cycle_ended;
}

template <class Key, class T>
T value_or_default(const std::map<Key, T>& map, Key key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : T{};
}

}  // namespace

void Checker::accept(const Event& event) {
  if (!under_way_) {
    if (is_milestone(event.kind)) {
      under_way_ = Census{event.kind, event.number};
    } else {
      moves_.push_back(event);
    }
  } else if (event.kind == EventKind::census_ended) {
    Census now = std::move(*under_way_);
    under_way_.reset();
    reach(now);
    last_ = std::move(now);
    moves_.clear();
  } else if (!under_way_->add(event)) {
    reject("an event came in the middle of a census");
  }
}

void Checker::reach(const Census& now) {
  if (begins_cycle(now.milestone) != (last_.milestone == EventKind::cycle_ended))
    reject("the milestones are out of order");
  if (begins_cycle(now.milestone)) {
    cycle_ = fmt::format("{} #{}", now.milestone == EventKind::minor_began ? "minor" : "major",
                         now.cycle);
    if (!moves_.empty()) reject("something moved before the cycle began");
    catch_up_with_program(now);
  } else if (begins_cycle(last_.milestone)) {
    replay_trace(now);
  } else {
    replay_compaction(now);
  }
  confirm(now);
}

void Checker::catch_up_with_program(const Census& now) {
  std::map<Id, Address> new_ids;
  for (const auto& [at, resident] : now.objects) {
    if (state().use[at] == Use::free) take(&Rules::allocate, at, Object{++births_});
    if (resident.id != Id::none && resident.id != state().id_at[at]) new_ids[resident.id] = at;
  }
  for (const auto& [id, at] : new_ids) take(&Rules::assign_id, at, id);

  const References references = references_of(now);
  for (const Slot slot : state().target.keys()) {
    if (!references.contains(slot))
      take(&Rules::store, slot, state().holder[slot], false, Address::null);
  }
  for (const auto& [slot, reference] : references) {
    if (state().target[slot] == reference.place) continue;
    take(&Rules::store, slot, state().occupant[reference.object],
         reference.kind == EventKind::weak_slot, reference.place);
  }
  for (const auto& [handle, at] : now.pins) {
    if (state().pinned[at] == Object::none) take(&Rules::pin, at);
  }
}

void Checker::replay_trace(const Census& now) {
  take(&Rules::begin_trace);
  release_what_is_gone(now);
  std::set<Address> won;
  for (const Event& event : moves_) {
    if (event.kind == EventKind::forwarded || event.kind == EventKind::kept)
      won.insert(event.object);
  }
  for (const auto& [at, resident] : last_.objects) {
    if (!resident.young && last_.milestone == EventKind::minor_began) continue;
    take(&Rules::condemn, at);
    if (now.objects.contains(at) && !won.contains(at)) take(&Rules::mark, at);
  }
  take(&Rules::start_tracing);
  for (const Event& event : moves_) replay_race(event);

  const References references = references_of(now);
  for (const auto& [slot, reference] : references) {
    if (reference.object == Address::null && state().target[slot] == Address::null)
      take(&Rules::revive, slot, reference.place);
    take(&Rules::rewrite, slot, reference.place);
  }
  for (const Slot slot : state().target.keys()) {
    const bool dying = state().use[state().home[state().holder[slot]]] == Use::condemned;
    if (!dying && !references.contains(slot)) take(&Rules::clear_weak, slot);
  }
  take(&Rules::close_trace);
  follow_ids(now);
  take(&Rules::sweep);
}

void Checker::replay_race(const Event& event) {
  const auto& [kind, helper, object, place, number] = event;
  switch (kind) {
    case EventKind::claimed: return take(&Rules::claim, helper, object);
    case EventKind::lost_race: return take(&Rules::lose_race, helper, object);
    case EventKind::copied: return take(&Rules::copy, helper, object, place);
    case EventKind::forwarded: return take(&Rules::forward, helper, object, place);
    case EventKind::kept: return take(&Rules::keep, helper, object);
    case EventKind::released: return take(&Rules::release, helper, object);
    default: reject("an event that is no part of a trace came during one");
  }
}

void Checker::replay_compaction(const Census& now) {
  release_what_is_gone(now);
  if (moves_.empty()) return;
  take(&Rules::begin_compaction);
  for (const auto& [kind, helper, object, place, number] : moves_) {
    if (kind == EventKind::block_reserved) {
      take(&Rules::reserve, protocol_.logic().block_of(place));
    } else if (kind == EventKind::evacuated) {
      take(&Rules::evacuate, object, place);
    } else if (kind == EventKind::compaction_aborted) {
      take(&Rules::abort);
      take(&Rules::resume);
    } else if (kind == EventKind::compaction_committed) {
      take(&Rules::start_rewriting);
      for (const auto& [slot, reference] : references_of(now))
        take(&Rules::rewrite, slot, reference.place);
      follow_ids(now);
      take(&Rules::commit);
    } else {
      reject("an event that is no part of a compaction came during one");
    }
  }
}

// Nothing tells when in the pause a handle went, so it is taken to have gone at the start. A trace
// also reorders the finalizers' queue, whose entries then come back as new roots.
void Checker::release_what_is_gone(const Census& now) {
  std::set<Slot> roots;
  for (const Census::Reference& reference : now.references) {
    const bool reordered =
        reference.kind == EventKind::queued_finalizer && begins_cycle(last_.milestone);
    if (reference.object == Address::null && !reordered)
      roots.insert(slot_of(reference, Object::none));
  }
  for (const Slot slot : state().target.keys()) {
    if (state().holder[slot] == Object::none && !roots.contains(slot))
      take(&Rules::release_root, slot);
  }

  std::set<Address> pinned;
  for (const auto& [handle, at] : last_.pins) {
    if (now.pins.contains(handle)) pinned.insert(at);
  }
  for (const Address at : state().pinned.keys()) {
    if (!pinned.contains(at)) take(&Rules::unpin, at);
  }
}

void Checker::follow_ids(const Census& now) {
  for (const Id id : state().found.keys()) {
    if (const Address at = value_or_default(now.found, id); at != Address::null) {
      take(&Rules::follow_id, id, at);
    } else {
      take(&Rules::drop_id, id);
    }
  }
}

void Checker::confirm(const Census& now) const {
  if (state().phase != Phase::running) reject("a compaction neither committed nor aborted");
  for (const auto& [at, resident] : now.objects) {
    expect_same("the use of", at, Use::held, state().use[at]);
    expect_same("the ID at", at, resident.id, state().id_at[at]);
  }
  for (const Address at : state().use.keys()) {
    if (!now.objects.contains(at)) expect_same("the use of", at, Use::free, state().use[at]);
  }

  for (const auto& [id, at] : now.found) expect_same("the object of", id, at, state().found[id]);
  for (const Id id : state().found.keys()) {
    expect_same("the object of", id, value_or_default(now.found, id), state().found[id]);
  }

  const References references = references_of(now);
  for (const auto& [slot, reference] : references) {
    expect_same("the target of", slot, reference.place, state().target[slot]);
  }
  for (const Slot slot : state().target.keys()) {
    if (!references.contains(slot))
      expect_same("the target of", slot, Address::null, state().target[slot]);
  }
}

Checker::References Checker::references_of(const Census& census) const {
  References references;
  for (const Census::Reference& reference : census.references) {
    const Use use = state().use[reference.object];
    if (reference.object != Address::null && use != Use::held && use != Use::kept)
      expect_same("the use of", reference.object, Use::held, use);
    references[slot_of(reference, state().occupant[reference.object])] = reference;
  }
  return references;
}

template <class... Argument>
void Checker::take(void (Rules::*step)(const Argument&...),
                   std::type_identity_t<Argument>... arguments) {
  try {
    (protocol_.*step)(arguments...);
  } catch (const BrokenRule& broken) {
    const std::vector<std::string> shown{show(arguments)...};
    reject(fmt::format("{}({}) breaks the rule that {}", name_of(broken.step),
                       fmt::join(shown, ", "), statement_of(broken.rule)));
  }
}

template <class T>
std::string Checker::show(T value) {
  if constexpr (std::is_same_v<T, Slot>) return describe_slot(value);
  return print(value);
}

template <class Key, class T>
void Checker::expect_same(const char* what, Key key, T in_heap, T in_model) const {
  if (in_heap == in_model) return;
  reject(fmt::format("{} {} is {} in the heap, and {} in the model", what, show(key), show(in_heap),
                     show(in_model)));
}

void Checker::reject(const std::string& why) const {
  throw Nonconformance(fmt::format("{}: {}", cycle_, why));
}

}  // namespace midden::models
