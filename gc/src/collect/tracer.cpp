#include "collect/tracer.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {

template <Company With>
Tracer<With>::Tracer(const TraceRules& rules, TraceGround& ground, WorkTaker& taker, Seat seat,
                     SurvivorSpaces& survivors, CycleLog& log)
    : rules_(rules),
      blocks_(&ground.spaces.table[BlockId{}]),
      marks_(ground.spaces.marks),
      ground_(ground),
      taker_(taker),
      seat_(seat),
      stack_(ground.scratch.desk(seat).stack),
      weak_cells_(ground.scratch.desk(seat).weak_cells),
      survivors_(survivors),
      log_(log),
      remembering_(ground.remembered, log.probes),
      next_offer_slots_(shared ? 0 : rules.offer_slots) {}

// Reaching objects.

// A thread that is about to learn that it lost a race may hold the claim on a marked object.
template <Company With>
MIDDEN_INLINE inline const Type& Tracer<With>::type_of(Ref object) const {
  return shared ? object.contested_header().unclaimed().type() : object.type();
}

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::wake_waiters(Ref object) {
  if (shared || !object.header().is_awaited()) [[likely]]
    return;
  ++log_.probes[Probe::ephemeron_woken];
  weak_cells_.wake(object);
}

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::count_and_push(Count& count, Ref object, const Type& type,
                                                       std::size_t bytes) {
  const bool holds_references = type.holds_references();
  ++count.objects;
  count.bytes += bytes;
  if (holds_references) stack_.push({object});
}

// Gives the object's size, or zero if it was marked already.
template <Company With>
MIDDEN_INLINE inline std::size_t Tracer<With>::mark(Ref object, Count& count) {
  if (marks_.test(object.start())) return 0;
  wake_waiters(object);
  const Type& type = type_of(object);
  const std::size_t bytes = object.bytes_as(type);
  const Range marked{object.start(),
                     object.start() + (bytes > rules_.large_object_bytes ? word_bytes : bytes)};
  if (!shared) {
    marks_.set(marked);
  } else if (!marks_.race_to_set(marked)) {
    ++log_.probes[Probe::marking_race_lost];
    return 0;
  }
  count_and_push(count, object, type, bytes);
  return bytes;
}

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::retain(Ref object) {
  const std::size_t bytes = mark(object, tally_.retained);
  if (bytes == 0) return;
  blocks_[rules_.geometry.block_index_of(object.address())].retain();
  if (bytes <= rules_.large_object_bytes) tally_.retained_small_bytes += bytes;
}

// Gives the header: a forwarding one, or the type of an object that this thread alone may now copy.
// Nothing if the object stays where it is.
template <Company With>
MIDDEN_INLINE inline std::optional<Header> Tracer<With>::claim(Ref object, const Block& block) {
  const auto stays = [&] { return block.is_retained() && marks_.test(object.start()); };
  if (!shared) {
    if (object.header().is_forwarded()) return object.header();
    if (stays()) return std::nullopt;
    wake_waiters(object);
    return object.header();
  }

  for (platform::Spinner spinner;; spinner.wait()) {
    const Header header = object.contested_header();
    if (header.is_forwarded()) return header;
    // Tested first, as native code may be reading a pinned object's header.
    if (stays()) return std::nullopt;
    if (!header.is_claimed() && object.race_to_claim(header)) {
      if (!stays()) return header;
      ++log_.probes[Probe::claimed_after_no_room];
      object.publish_header(header);
      return std::nullopt;
    }
    ++log_.probes[seat_ == Seat::leader ? Probe::leader_lost_forwarding_race
                                        : Probe::helper_lost_forwarding_race];
  }
}

template <Company With>
MIDDEN_INLINE inline Ref Tracer<With>::evacuate(Ref object) {
  const Block& block = blocks_[rules_.geometry.block_index_of(object.address())];
  if (block.kind == BlockKind::large) [[unlikely]] {
    retain(object);
    return object;
  }
  const std::optional<Header> header = claim(object, block);
  if (!header) return object;
  if (header->is_forwarded()) {
    ++log_.probes[Probe::forwarding_followed];
    return Ref(header->copy());
  }

  const Type& type = header->type();
  const std::size_t bytes = object.bytes_as(type);
  const std::size_t age = block.age + 1U;
  const Address destination = survivors_.allocate(age, bytes);
  if (destination == 0) [[unlikely]] {
    ++log_.probes[Probe::copy_found_no_room];
    retain(object);
    if (shared) object.publish_header(*header);
    return object;
  }

  const Ref copy = object.copy_to(destination, *header, bytes);
  if (shared) {
    object.publish_header(Header::forwarded_to(copy.address()));
  } else {
    object.set_header(Header::forwarded_to(copy.address()));
  }
  count_and_push(survivors_.tenures(age) ? tally_.tenured : tally_.aged, copy, type, bytes);
  return copy;
}

template <Company With>
MIDDEN_INLINE inline Ref Tracer<With>::reach(Ref object, Generation generation) {
  MIDDEN_ASSERT(generation != Generation::free, "no reference leads into a free block");
  if (generation == Generation::condemned && rules_.fate == YoungFate::copied) {
    return evacuate(object);
  }
  if (generation == Generation::old) {
    if (rules_.extent == Extent::all) mark(object, tally_.marked_old);
  } else if (rules_.fate != YoungFate::copied) {
    retain(object);
  }
  return object;
}

// Tracing slots.

// Requires a reference into the heap.
template <Company With>
MIDDEN_INLINE inline Word Tracer<With>::relocated(Word word) {
  const Ref before = referent_of(rules_.geometry, word);
  const Ref after = reach(before, rules_.geometry.generation_at(before.address()));
  if (after == before) return word;
  if (word != before.address()) ++log_.probes[Probe::tag_preserved];
  return rules_.geometry.encoding.with_address(word, after.address());
}

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::trace_queued() {
  const auto [slot, source] = queue_.pop();
  const Word before = *slot;
  const Word after = relocated(before);
  // No write without a move: native code may be reading a pinned object.
  if (after != before) *slot = after;

  const HeapGeometry& geometry = rules_.geometry;
  if (rules_.fate != YoungFate::copied || !geometry.is_young(geometry.encoding.address_in(after)) ||
      geometry.is_young(address_of(slot))) {
    return;
  }
  remembering_.add_slot(*slot);
  ++log_.probes[source == SlotQueue::Source::scan ? Probe::promoted_slot_remembered
                                                  : Probe::remembered_slot_kept];
}

// For a slot on the heap.
template <Company With>
MIDDEN_INLINE inline void Tracer<With>::enqueue(Word& slot, SlotQueue::Source source) {
  const HeapGeometry& geometry = rules_.geometry;
  const Ref referent = referent_of(geometry, slot);
  if (!geometry.refers_into_heap(slot) ||
      (rules_.extent == Extent::young &&
       geometry.generation_at(referent.address()) == Generation::old)) {
    if (source != SlotQueue::Source::scan) ++log_.probes[Probe::remembered_slot_stale];
    return;
  }
  __builtin_prefetch(reinterpret_cast<const void*>(referent.start()));
  if (queue_.is_full()) trace_queued();
  queue_.push({&slot, source});
}

// Scanning objects.

template <Company With>
void Tracer<With>::scan_elements(ScanTask task, const Type& type) {
  const std::size_t length = task.object.length_as(type);
  // Wider pieces keep their count within a task's 32 bits.
  const std::size_t piece = std::max(rules_.piece_elements, (length >> 31U) + 1);
  if (task.is_whole() && length > piece) {
    task.end_piece = static_cast<std::uint32_t>((length + piece - 1) / piece);
  }
  if (task.pieces() > 1) {
    ++log_.probes[Probe::array_split];
    stack_.push({task.object, task.first_piece + 1, task.end_piece});
  }

  const std::size_t begin = task.first_piece * piece;
  const std::size_t end = std::min(length, begin + piece);
  tally_.slots += (end - begin) * type.element_slots.count();
  for_each_element_slot(task.object, type, begin, end, [this](Word& slot) MIDDEN_INLINE {
    enqueue(slot, SlotQueue::Source::scan);
  });
}

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::scan(ScanTask task) {
  const Type& type = type_of(task.object);
  if (!type.element_slots.empty()) scan_elements(task, type);
  if (!task.is_whole()) return;
  for_each_fixed_slot(task.object, type, [this](Word& slot) MIDDEN_INLINE {
    ++tally_.slots;
    enqueue(slot, SlotQueue::Source::scan);
  });
  if (type.is_irregular()) scan_irregular(task.object, type);
}

template <Company With>
void Tracer<With>::scan_irregular(Ref object, const Type& type) {
  switch (type.strength) {
    case Strength::weak: return weak_cells_.add(object.as<WeakCell>());
    case Strength::ephemeron:
      weak_cells_.add(object.as<EphemeronCell>());
      if (rules_.awaits_keys) await_key(object.as<EphemeronCell>());
      return;
    case Strength::strong: break;
  }
  if (!shared) return run_callback(object);
  ++log_.probes[Probe::callback_deferred];
  ground_.scratch.deferred_callbacks().add(object);
}

template <Company With>
void Tracer<With>::run_callback(Ref object) {
  ++log_.probes[Probe::trace_callback];
  for_each_traced_slot(rules_.geometry, object, [&](Word& word) {
    if (has_surveyed_enough()) return;
    trace_word(word);
    if (rules_.fate == YoungFate::copied) remember_if_outaged(object, word);
  });
}

template <Company With>
void Tracer<With>::await_key(EphemeronCell& cell) {
  const Ref key = referent_of(rules_.geometry, cell.key);
  if (rules_.geometry.refers_into_heap(cell.key) && !survivor_of(key)) {
    ++log_.probes[Probe::ephemeron_waited];
    WeakCells::await(key, cell);
  } else {
    weak_cells_.make_ready(cell);
  }
}

// The loop.

template <Company With>
MIDDEN_INLINE inline void Tracer<With>::offer_if_due() {
  if (tally_.slots < next_offer_slots_) [[likely]]
    return;
  next_offer_slots_ = tally_.slots + rules_.offer_slots;
  taker_.offer(seat_, stack_);
}

template <Company With>
void Tracer<With>::scan_stack() {
  while (!stack_.is_empty()) {
    const ScanTask task = stack_.pop();
    if (!has_surveyed_enough()) scan(task);
    offer_if_due();
  }
}

template <Company With>
bool Tracer<With>::scan_a_dirty_block() {
  if (has_surveyed_enough()) return false;
  const std::optional<BlockId> id = ground_.dirty_blocks.take();
  if (!id) return false;
  ++log_.stats.work.blocks;
  if (seat_ != Seat::leader) ++log_.probes[Probe::helper_scanned_dirty_block];

  const auto visit_slot = [this](Word& slot) MIDDEN_INLINE {
    if (has_surveyed_enough()) return;
    ++tally_.slots;
    enqueue(slot, SlotQueue::Source::remembered_set);
    if (!stack_.is_empty()) scan_stack();
  };
  const auto visit_owner = [this](Ref owner) {
    ++log_.probes[Probe::remembered_owner_traced];
    if (const Type& type = type_of(owner); type.is_irregular()) scan_irregular(owner, type);
    scan_stack();
  };
  if (rules_.fate == YoungFate::surveyed) {
    ground_.remembered.read_block(*id, visit_slot, visit_owner);
  } else {
    ground_.remembered.drain_block(*id, visit_slot, visit_owner);
  }
  offer_if_due();
  return true;
}

template <Company With>
void Tracer<With>::drain() {
  while (true) {
    scan_stack();
    if (!queue_.is_empty()) {
      trace_queued();
    } else if (EphemeronCell* const ready = weak_cells_.take_ready()) {
      trace_word(ready->value);
    } else if (!stack_.unspill() && !scan_a_dirty_block()) {
      return update_log();
    }
  }
}

template <Company With>
void Tracer<With>::update_log() {
  remembering_.flush();
  const Tally tally = std::exchange(tally_, {});
  next_offer_slots_ -= std::min(next_offer_slots_, tally.slots);
  CycleStats& stats = log_.stats;
  stats.work.slots += tally.slots;
  for (const Count& count : {tally.aged, tally.tenured, tally.retained, tally.marked_old}) {
    stats.objects_survived += count.objects;
    stats.survived_bytes += count.bytes;
  }
  const std::size_t copied_bytes = tally.aged.bytes + tally.tenured.bytes;
  stats.objects_copied += tally.aged.objects + tally.tenured.objects;
  stats.copied_bytes += copied_bytes;
  stats.promoted_bytes += tally.tenured.bytes + tally.retained.bytes;
  stats.promoted_in_place_bytes += tally.retained.bytes;
  log_.small_survivor_bytes += copied_bytes + tally.retained_small_bytes;
  log_.old_growth_bytes += tally.tenured.bytes;
  log_.probes[Probe::object_aged] += tally.aged.objects;
  log_.probes[Probe::object_tenured] += tally.tenured.objects;
}

// For the leader, alone.

template <Company With>
MIDDEN_INLINE inline bool Tracer<With>::has_surveyed_enough() const {
  const std::size_t limit = rules_.survey_limit_bytes;
  return !shared && limit != SIZE_MAX &&
         (log_.small_survivor_bytes + tally_.retained_small_bytes >= limit ||
          slots_read() >= limit);
}

template <Company With>
void Tracer<With>::trace_word(Word& word) {
  ++tally_.slots;
  if (!rules_.geometry.refers_into_heap(word)) return;
  if (const Word after = relocated(word); after != word) word = after;
}

template <Company With>
Ref Tracer<With>::trace_object(Ref object) {
  return reach(object, rules_.geometry.generation_at(object.address()));
}

template <Company With>
void Tracer<With>::trace_pin(Word word) {
  ++tally_.slots;
  if (!rules_.geometry.refers_into_heap(word)) return;
  const Ref object = referent_of(rules_.geometry, word);
  if (rules_.extent == Extent::all) ground_.spaces.table.at(object.address()).pinned = true;
  if (rules_.geometry.generation_at(object.address()) != Generation::condemned) {
    trace_object(object);
  } else if (!marks_.test(object.start())) {
    ++log_.probes[Probe::young_pin_kept];
    retain(object);
  }
}

template <Company With>
std::optional<Ref> Tracer<With>::survivor_of(Ref object) const {
  if (rules_.geometry.generation_at(object.address()) == Generation::condemned) {
    if (const Header header = object.header(); header.is_forwarded()) return Ref(header.copy());
  } else if (rules_.extent == Extent::young) {
    return object;
  }
  return marks_.test(object.start()) ? std::optional(object) : std::nullopt;
}

template <Company With>
bool Tracer<With>::remember_if_outaged(Ref owner, Word word) {
  const HeapGeometry& geometry = rules_.geometry;
  if (geometry.is_young(owner.address()) || !geometry.refers_to_young(word)) return false;
  ground_.remembered.add_owner(owner, log_.probes);
  return true;
}

template class Tracer<Company::alone>;
template Tracer<Company::shared>::Tracer(const TraceRules&, TraceGround&, WorkTaker&, Seat,
                                         SurvivorSpaces&, CycleLog&);
template void Tracer<Company::shared>::drain();

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
