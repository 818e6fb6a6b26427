// Steps on single objects and slots.
//
// On fibers, an access to a slot comes before its barrier's first switch point. So an event takes
// its ticket just before the call, and no other thread can come between the two.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "repro/runner/actor.h"

namespace midden::repro {

Word Actor::allocate(Shape shape, std::uint32_t length, Purpose purpose) {
  void* const object = allocate_object(mutator(), shape, length, tested_->graveyard());
  if (object != nullptr && !Object(object).is_blank()) {
    run_.report(Promise::integrity, "not-zeroed",
                fmt::format("a new {} holds stale bytes", name_of(kind_of(shape))));
  }
  return record_birth(object, {kind_of(shape), length}, purpose);
}

Word Actor::record_birth(void* object, ObjectForm form, Purpose purpose) {
  executor_.note_progress();
  if (object == nullptr) {
    record(event::AllocationFailed{heap_bytes_of(form), collectable()});
    return 0;
  }
  // Thread 0's objects are #1, #2 and so on.
  constexpr std::uint64_t per_series = 1'000'000'000;
  const std::uint64_t serial = purpose == Purpose::kept
                                   ? step_.thread * per_series + ++objects_kept_
                                   : (max_threads + step_.thread) * per_series + ++garbage_made_;
  const Imprint imprint{serial, reference_to(object)};
  Object(object).imprint(imprint, tested_->graveyard());
  if (!is_non_moving(form.kind) && heap_bytes_of(form) <= run_.scenario().heap.large_object_bytes)
    own_roots_->fills_a_block = true;
  own_roots_->count_allocation(heap_bytes_of(form));
  record(event::Born{form, imprint, collectable()});
  return imprint.birth_word;
}

Word Actor::make_weak(Word target) {
  const Temporary held(*own_roots_, target);
  const Word weak =
      record_birth(WeakWord::make(mutator(), held.handle()), {Kind::weak, 0}, Purpose::kept);
  if (weak != 0) record(event::Stored{weak, 0, held.get()});
  return weak;
}

Word Actor::make_ephemeron(Word key, Word value) {
  const Temporary held_key(*own_roots_, key);
  const Temporary held_value(*own_roots_, value);
  const Word ephemeron =
      record_birth(WordEphemeron::make(mutator(), held_key.handle(), held_value.handle()),
                   {Kind::ephemeron, 0}, Purpose::kept);
  if (ephemeron == 0) return 0;
  record(event::Stored{ephemeron, key_slot, held_key.get()});
  record(event::Stored{ephemeron, value_slot, held_value.get()});
  return ephemeron;
}

// Four types, each at four lengths.
void Actor::request_oversize(std::uint32_t variant) {
  constexpr std::array shapes{Shape::array, Shape::bytes, Shape::table, Shape::anchored};
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  const Type& type = type_for(shapes.at(variant % shapes.size()));
  const std::array<std::size_t, 4> lengths{
      most,
      (most - type.fixed_bytes - header_bytes) / type.element_bytes,  // may wrap when rounded up
      (std::size_t{1} << 63U) + 1,  // wraps to almost nothing when multiplied
      run_.scenario().heap.heap_limit_bytes / type.element_bytes};
  const std::size_t length = lengths.at(variant / shapes.size() % lengths.size());
  if (mutator().allocate(type, length) != nullptr) {
    run_.report(Promise::integrity, "oversize-granted",
                fmt::format("a {} of {} elements was allocated", type.name, length));
  }
}

std::size_t Actor::slot_count_of(Word holder) const {
  void* const pointer = pointer_in(holder);
  return pointer != nullptr ? Object(pointer).form().slot_count() : 0;
}

void Actor::store(Word holder, std::size_t slot, Word value) {
  const std::size_t slots = slot_count_of(holder);
  if (slots == 0) return;
  const Object object(pointer_in(holder));
  if (object.form().kind == Kind::weak) return;
  slot = object.form().kind == Kind::ephemeron ? value_slot : slot % slots;

  const SlotLock lock(executor_, pointer_in(holder));
  record(event::Stored{holder, slot, value});
  object.store(mutator(), slot, value);
}

// Each of these steps keeps its own count, so that it goes round its holder whatever else does.
void Actor::store_in_next_slot(const Step& step) {
  const std::uint64_t turn = turns_[step_.step]++;
  Digest shuffled;
  for (int round = 0; round != 2; ++round) shuffled.add(turn);
  store(get(step.to), step.op == Op::ring ? turn : shuffled.value(), get(step.from));
}

void Actor::initialize_first_slot(Word holder, Word value) {
  void* const pointer = pointer_in(holder);
  Slot* const member = slot_count_of(holder) != 0 ? Object(pointer).member(0) : nullptr;
  if (member == nullptr || type_of_object(pointer).mobility != Mobility::movable) {
    return store(holder, 0, value);
  }
  record(event::Stored{holder, 0, value});
  member->initialize(mutator(), value);
}

Word Actor::load(Word holder, std::size_t slot) {
  const std::size_t slots = slot_count_of(holder);
  if (slots == 0) return 0;
  slot %= slots;

  const SlotLock lock(executor_, pointer_in(holder));
  const Word value = Object(pointer_in(holder)).load(slot);
  record(event::Loaded{holder, slot, value});
  return value;
}

void Actor::compare_and_swap(const Step& step) {
  const Word holder = get(step.to);
  const std::size_t slots = slot_count_of(holder);
  if (slots == 0) return;
  const std::size_t slot = step.slot % slots;
  Slot* const member = Object(pointer_in(holder)).member(slot);
  if (member == nullptr) return;
  const Word expected = get(step.with);
  const Word desired = get(step.from);

  const SlotLock lock(executor_, pointer_in(holder));
  const Ticket ticket = tested_->journal().take_ticket();
  Word seen = expected;
  const bool succeeded = member->compare_exchange(mutator(), seen, desired);
  record(ticket, event::Swapped{holder, slot, expected, desired, seen, succeeded});
}

void Actor::copy(const Step& step) {
  const Word holder = get(step.to);
  const Word source = get(step.from);
  if (pointer_in(holder) == nullptr || pointer_in(source) == nullptr) return;
  const std::span to = Object(pointer_in(holder)).consecutive_members();
  const std::span from = Object(pointer_in(source)).consecutive_members();
  if (to.empty() || from.empty()) return;
  const std::size_t to_slot = step.slot % to.size();
  const std::size_t from_slot = step.from_slot % from.size();
  const std::size_t count =
      std::min({std::size_t{step.count}, to.size() - to_slot, from.size() - from_slot});

  const SlotLock lock(executor_, pointer_in(holder), pointer_in(source));
  record(event::Copied{holder, to_slot, source, from_slot, count});
  copy_members(mutator(), &to[to_slot], &from[from_slot], count);
}

}  // namespace midden::repro
