#include "collect/tracer.h"

#include <algorithm>

#include "collect/slot_batch.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A major tenures every survivor, which leaves the young generation empty.
Tracer::Tracer(const Config& config, Extent extent, YoungFate fate, Spaces& spaces,
               RememberedSet& remembered, MarkStack& stack, CycleLog& log)
    : geometry_(spaces.geometry()),
      extent_(extent),
      fate_(fate),
      from_space_(fate == YoungFate::surveyed ? Generation::young : Generation::condemned),
      large_object_bytes_(config.large_object_bytes),
      blocks_(&spaces.table[BlockId{}]),
      chunk_elements_(config.scan_chunk_elements),
      spaces_(spaces),
      remembered_(remembered),
      stack_(stack),
      log_(log),
      survivors_(spaces, extent == Extent::all ? 1 : config.tenuring_age) {}

// Reaching objects.

MIDDEN_INLINE inline void Tracer::wake_waiters(Ref object) {
  if (!object.header().is_awaited()) [[likely]]
    return;
  ++log_.probes[Probe::ephemeron_woken];
  weak_cells_.wake(object);
}

MIDDEN_INLINE inline void Tracer::count_and_push(Ref object, const Type& type, std::size_t bytes) {
  const bool holds_references = type.holds_references();
  ++log_.stats.objects_survived;
  log_.stats.survived_bytes += bytes;
  if (holds_references) stack_.push({object, 0});
}

// Gives the object's size.
MIDDEN_INLINE inline std::size_t Tracer::mark_in_place(Ref object) {
  const Type& type = object.type();
  const std::size_t bytes = object.bytes();
  const bool large = bytes > large_object_bytes_;
  spaces_.marks.set({object.start(), object.start() + (large ? word_bytes : bytes)});
  count_and_push(object, type, bytes);
  return bytes;
}

MIDDEN_INLINE inline void Tracer::retain(Ref object) {
  blocks_[(object.address() - geometry_.base) >> geometry_.block_shift].retained = true;
  const std::size_t bytes = mark_in_place(object);
  if (bytes <= large_object_bytes_) log_.small_survivor_bytes += bytes;
  retained_bytes_ += bytes;
}

MIDDEN_INLINE inline bool Tracer::needs_marking(Ref object) {
  if (spaces_.marks.test(object.start())) return false;
  wake_waiters(object);
  return true;
}

Ref Tracer::evacuate(Ref object) {
  if (const Header header = object.header(); header.is_forwarded()) {
    ++log_.probes[Probe::forwarding_followed];
    return Ref(header.copy());
  }
  Block& block = spaces_.table.at(object.address());
  if (block.retained && spaces_.marks.test(object.start())) return object;
  wake_waiters(object);

  const std::size_t bytes = object.bytes();
  const std::size_t age = block.age + 1U;
  const Address destination = block.kind == BlockKind::small ? survivors_.allocate(age, bytes) : 0;
  if (destination == 0) [[unlikely]] {
    if (block.kind == BlockKind::small) ++log_.probes[Probe::copy_found_no_room];
    spaces_.report.found_no_room(relocation::Helper::leader, object);
    retain(object);
    spaces_.report.kept(relocation::Helper::leader, object);
    return object;
  }

  const Ref copy = object.move_to(destination, bytes);
  spaces_.report.copied(relocation::Helper::leader, object, copy);
  spaces_.report.forwarded(relocation::Helper::leader, object, copy);
  block.evacuated_bytes += static_cast<std::uint32_t>(bytes);
  ++log_.stats.objects_copied;
  log_.stats.copied_bytes += bytes;
  if (survivors_.tenures(age)) {
    ++log_.probes[Probe::object_tenured];
    log_.stats.promoted_bytes += bytes;
    log_.old_growth_bytes += bytes;
  } else {
    ++log_.probes[Probe::object_aged];
  }
  count_and_push(copy, copy.type(), bytes);
  return copy;
}

MIDDEN_INLINE inline Ref Tracer::reach(Ref object) {
  const Generation generation = geometry_.generation_at(object.address());
  MIDDEN_ASSERT(generation != Generation::free, "no reference leads into a free block");
  if (generation != from_space_) {
    if (extent_ == Extent::all && needs_marking(object)) mark_in_place(object);
    return object;
  }
  if (fate_ == YoungFate::copied) return evacuate(object);
  if (needs_marking(object)) retain(object);
  return object;
}

std::optional<Ref> Tracer::survivor_of(Ref object) const {
  if (geometry_.generation_at(object.address()) == Generation::condemned) {
    if (const Header header = object.header(); header.is_forwarded()) return Ref(header.copy());
  } else if (extent_ == Extent::young) {
    return object;
  }
  return spaces_.marks.test(object.start()) ? std::optional(object) : std::nullopt;
}

// Tracing slots.

MIDDEN_INLINE inline void Tracer::trace_word(Word& word) {
  ++log_.stats.work.slots;
  if (!geometry_.refers_into_heap(word)) return;
  const Ref before = referent_of(geometry_, word);
  const Ref after = reach(before);
  // No write without a move: native code may be reading a pinned object.
  if (after == before) return;
  if (word != before.address()) ++log_.probes[Probe::tag_preserved];
  word = geometry_.encoding.with_address(word, after.address());
}

// Says whether the slot had to be remembered.
MIDDEN_INLINE inline bool Tracer::trace_old_slot(Word& slot) {
  trace_word(slot);
  if (!geometry_.refers_to_young(slot)) return false;
  remembered_.add_slot(slot, log_.probes);
  return true;
}

bool Tracer::remember_if_outaged(Ref owner, Word word) {
  if (geometry_.is_young(owner.address()) || !geometry_.refers_to_young(word)) return false;
  remembered_.add_owner(owner, log_.probes);
  return true;
}

// Scanning objects.

// Most slots of a long array may need no work, so they are sifted on copies that stay in registers.
template <class Visit>
void Tracer::scan_elements(Ref object, const Type& type, std::size_t begin, std::size_t end,
                           Visit visit) {
  const HeapGeometry geometry = geometry_;
  const Generation from_space = from_space_;
  const bool marks_old = extent_ == Extent::all;
  std::uint64_t passed_over = 0;
  SlotBatch batch(visit);
  for_each_element_slot(object, type, begin, end, [&](Word& slot) MIDDEN_INLINE {
    const Ref referent = referent_of(geometry, slot);
    if (geometry.refers_into_heap(slot) &&
        (marks_old || geometry.generation_at(referent.address()) == from_space)) {
      batch.add(slot, referent);
    } else {
      ++passed_over;
    }
  });
  batch.flush();
  log_.stats.work.slots += passed_over;
}

template <class Visit>
MIDDEN_INLINE inline void Tracer::scan_mapped_slots(ScanTask task, const Type& type, Visit visit) {
  const auto [object, begin] = task;
  if (!type.element_slots.empty()) {
    const std::size_t length = object.length();
    const std::size_t end = std::min(length, begin + chunk_elements_);
    if (end != length) {
      ++log_.probes[Probe::array_split];
      stack_.push({object, end});
    }
    scan_elements(object, type, begin, end, visit);
  }
  if (begin == 0) for_each_fixed_slot(object, type, visit);
}

MIDDEN_INLINE inline void Tracer::scan(ScanTask task) {
  const Type& type = task.object.type();
  if (extent_ == Extent::all || geometry_.is_young(task.object.address())) {
    scan_mapped_slots(task, type, [this](Word& slot) MIDDEN_INLINE { trace_word(slot); });
  } else {
    scan_mapped_slots(task, type, [this](Word& slot) {
      if (trace_old_slot(slot)) ++log_.probes[Probe::promoted_slot_remembered];
    });
  }
  if (task.first_element == 0 && type.is_irregular()) scan_irregular(task.object, type);
}

void Tracer::scan_irregular(Ref object, const Type& type) {
  switch (type.strength) {
    case Strength::weak: return weak_cells_.add(object.as<WeakCell>());
    case Strength::ephemeron:
      weak_cells_.add(object.as<EphemeronCell>());
      if (fate_ != YoungFate::surveyed) await_key(object.as<EphemeronCell>());
      return;
    case Strength::strong: break;
  }
  ++log_.probes[Probe::trace_callback];
  for_each_traced_slot(geometry_, object, [&](Word& word) {
    if (has_surveyed_enough()) return;
    trace_word(word);
    if (fate_ == YoungFate::copied) remember_if_outaged(object, word);
  });
}

void Tracer::await_key(EphemeronCell& cell) {
  if (geometry_.refers_into_heap(cell.key) && !survivor_of(referent_of(geometry_, cell.key))) {
    ++log_.probes[Probe::ephemeron_waited];
    WeakCells::await(referent_of(geometry_, cell.key), cell);
  } else {
    weak_cells_.make_ready(cell);
  }
}

void Tracer::drain() {
  while (true) {
    while (const std::optional<ScanTask> task = stack_.pop()) {
      if (!has_surveyed_enough()) scan(*task);
    }
    EphemeronCell* const ready = weak_cells_.take_ready();
    if (ready == nullptr) return;
    trace_word(ready->value);
  }
}

// Roots can be many, and scanning them is cheaper than spilling them.
MIDDEN_INLINE inline void Tracer::drain_if_crowded() {
  if (stack_.is_half_full()) drain();
}

// Where a trace starts.

void Tracer::trace_pin(Word word) {
  if (fate_ == YoungFate::surveyed) return trace_root(word);
  ++log_.stats.work.slots;
  if (!geometry_.refers_into_heap(word)) return;
  const Ref object = referent_of(geometry_, word);
  if (extent_ == Extent::all) spaces_.table.at(object.address()).pinned = true;
  if (geometry_.generation_at(object.address()) != Generation::condemned) {
    reach(object);
  } else if (!spaces_.marks.test(object.start())) {
    ++log_.probes[Probe::young_pin_kept];
    retain(object);
  }
}

void Tracer::trace_root(Word& word) {
  if (has_surveyed_enough()) return;
  trace_word(word);
  drain_if_crowded();
}

Ref Tracer::trace_root(Ref object) {
  const Ref survivor = reach(object);
  drain_if_crowded();
  return survivor;
}

void Tracer::trace_remembered_owner(Ref owner) {
  ++log_.probes[Probe::remembered_owner_traced];
  if (owner.type().is_irregular()) scan_irregular(owner, owner.type());
  drain_if_crowded();
}

// Both say how many blocks they read.

std::size_t Tracer::drain_remembered() {
  SlotBatch slots([this](Word& slot) MIDDEN_INLINE {
    const Word before = slot;
    if (trace_old_slot(slot)) {
      ++log_.probes[Probe::remembered_slot_kept];
    } else if (slot == before) {
      ++log_.probes[Probe::remembered_slot_stale];
    }
    drain_if_crowded();
  });
  const std::size_t blocks = remembered_.drain(
      [&](Word& slot) MIDDEN_INLINE { slots.add(slot, referent_of(geometry_, slot)); },
      [this](Ref owner) { trace_remembered_owner(owner); });
  slots.flush();
  return blocks;
}

std::size_t Tracer::survey_remembered() {
  SlotBatch slots([this](const Word& slot) MIDDEN_INLINE {
    if (has_surveyed_enough()) return;
    ++log_.stats.work.slots;
    if (!geometry_.refers_to_young(slot) || !needs_marking(referent_of(geometry_, slot))) return;
    retain(referent_of(geometry_, slot));
    drain_if_crowded();
  });
  const std::size_t blocks = remembered_.read(
      [&](Word& slot) MIDDEN_INLINE { slots.add(slot, referent_of(geometry_, slot)); },
      [this](Ref owner) { trace_remembered_owner(owner); },
      [this] { return has_surveyed_enough(); });
  slots.flush();
  return blocks;
}

void Tracer::trace_remembered(Credit credit) {
  if (credit == Credit::counted) drain();
  const std::uint64_t kept_by_roots = log_.stats.objects_survived;
  log_.stats.work.blocks += fate_ == YoungFate::surveyed ? survey_remembered() : drain_remembered();
  if (credit == Credit::ignored) return;
  drain();
  log_.probes[Probe::kept_by_remembered] += log_.stats.objects_survived - kept_by_roots;
}

// Where a trace ends.

void Tracer::abandon_survey() {
  while (weak_cells_.take_weak() != nullptr) continue;
  while (weak_cells_.take_ephemeron() != nullptr) continue;
}

void Tracer::adopt_survey() {
  fate_ = YoungFate::marked;
  from_space_ = Generation::condemned;
  weak_cells_.for_each_ephemeron([this](EphemeronCell& cell) { await_key(cell); });
  drain();
}

void Tracer::finish() {
  survivors_.close_all();
  log_.count_scratch(stack_.take_usage());
  log_.stats.work.blocks += spaces_.tenured.take_search_count();
  log_.small_survivor_bytes += log_.stats.copied_bytes;
  log_.stats.promoted_bytes += retained_bytes_;
  log_.stats.promoted_in_place_bytes = retained_bytes_;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
