#include "collect/tracer.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// A scan stops to trace a batch of the queue's slots once it holds this many.
constexpr std::uint32_t queued_before_tracing = 32;
constexpr std::uint32_t slots_per_batch = 16;

// One branch, as the loop asks this of every object.
bool is_small_and_plain(const Type& type) {
  return (type.slots.bits() >> shortcut_slots | type.element_slots.bits() |
          reinterpret_cast<Word>(type.trace) | static_cast<Word>(type.strength)) == 0;
}

}  // namespace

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
inline const Type& Tracer<With>::type_of(Ref object) const {
  return shared ? object.contested_header().unclaimed().type() : object.type();
}

template <Company With>
inline void Tracer<With>::wake_waiters(Ref object) {
  if (shared || !object.header().is_awaited()) [[likely]]
    return;
  ++log_.probes[Probe::ephemeron_woken];
  weak_cells_.wake(object);
}

template <Company With>
inline auto Tracer<With>::mark(Ref object, Count& count) -> Found {
  if (marks_.test(object.start())) return {object};
  wake_waiters(object);
  const Type& type = type_of(object);
  const std::size_t bytes = object.bytes_as(type);
  const bool large = bytes > rules_.large_object_bytes;
  const Range marked{object.start(), object.start() + (large ? word_bytes : bytes)};
  if (!shared) {
    marks_.set(marked);
  } else if (!marks_.race_to_set(marked)) {
    ++log_.probes[Probe::marking_race_lost];
    return {object};
  }
  count.add(bytes);
  return {object, &type};
}

template <Company With>
inline auto Tracer<With>::retain(Ref object, Block& block) -> Found {
  const Found found =
      mark(object, block.kind == BlockKind::large ? tally_.retained_large : tally_.retained_small);
  block.retain();
  return found;
}

// The same, out of the way of the loop that copies.
template <Company With>
auto Tracer<With>::retain_uncopied(Ref object, Block& block) -> Found {
  return retain(object, block);
}

// Gives the header: a forwarding one, or the type of an object that this thread alone may now copy.
// Nothing if the object stays where it is.
template <Company With>
inline std::optional<Header> Tracer<With>::claim(Ref object, const Block& block) {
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
inline auto Tracer<With>::evacuate(Ref object, Block& block) -> Found {
  if (block.kind == BlockKind::large) [[unlikely]]
    return retain_uncopied(object, block);
  const std::optional<Header> header = claim(object, block);
  if (!header) return {object};
  if (header->is_forwarded()) {
    ++log_.probes[Probe::forwarding_followed];
    return {Ref(header->copy()), nullptr, rules_.geometry.is_young(header->copy())};
  }

  const Type& type = header->type();
  const std::size_t bytes = object.bytes_as(type);
  const std::size_t age = block.age + 1U;
  const bool tenures = survivors_.tenures(age);
  const Address destination =
      tenures ? survivors_.tenure(bytes) : survivors_.keep_young(age, bytes);
  if (destination == 0) [[unlikely]] {
    ++log_.probes[Probe::copy_found_no_room];
    const Found found = retain_uncopied(object, block);
    if (shared) object.publish_header(*header);
    return found;
  }

  const Ref copy = object.copy_to(destination, *header, bytes);
  if (shared) {
    object.publish_header(Header::forwarded_to(copy.address()));
  } else {
    object.set_header(Header::forwarded_to(copy.address()));
  }
  (tenures ? tally_.tenured : tally_.aged).add(bytes);
  return {copy, &type, !tenures};
}

template <Company With>
template <typename Tracer<With>::Moves Moving>
inline auto Tracer<With>::reach(Ref object, std::size_t block_index) -> Found {
  const Generation generation = rules_.geometry.generations[block_index];
  MIDDEN_ASSERT(generation != Generation::free, "no reference leads into a free block");
  if (Moving == Moves::young && generation == Generation::condemned) {
    return evacuate(object, blocks_[block_index]);
  }
  if (generation == Generation::old) {
    return rules_.extent == Extent::all ? mark(object, tally_.marked_old) : Found{object};
  }
  return Moving == Moves::young ? Found{object, nullptr, true}
                                : retain(object, blocks_[block_index]);
}

template <Company With>
Ref Tracer<With>::push(Found found) {
  if (found.type != nullptr && found.type->holds_references()) stack_.push({found.object});
  return found.object;
}

// Tracing slots.

// Only after a move: native code may be reading a pinned object.
template <Company With>
inline void Tracer<With>::redirect(Word& slot, Ref copy) {
  const Word tag = slot & ~rules_.geometry.encoding.address_mask;
  if (tag != 0) ++log_.probes[Probe::tag_preserved];
  slot = tag | copy.address();
}

// For a slot on the heap. Requires room in the queue.
template <Company With>
inline void Tracer<With>::enqueue(const HeapGeometry& geometry, Word& slot, Source source) {
  const Ref referent = referent_of(geometry, slot);
  const std::size_t block_index = geometry.block_index_of(referent.address());
  if (!geometry.refers_into_heap(slot) ||
      (geometry.generations[block_index] == Generation::old && rules_.extent == Extent::young)) {
    if (source == Source::remembered_set) ++log_.probes[Probe::remembered_slot_stale];
    return;
  }
  queue_.push({&slot, referent, static_cast<std::uint32_t>(block_index), source}, referent);
}

// The same, and leaves room for another.
template <Company With>
inline void Tracer<With>::feed(const HeapGeometry& geometry, Word& slot, Source source) {
  enqueue(geometry, slot, source);
  if (queue_.size() >= queued_before_tracing) trace_some_queued();
}

template <Company With>
template <typename Tracer<With>::Moves Moving>
inline void Tracer<With>::trace_queued() {
  using enum Source;
  const auto [slot, referent, block_index, source] = queue_.pop();
  const Found found = reach<Moving>(referent, block_index);
  if (found.object != referent) redirect(*slot, found.object);
  if (found.young && source != young_holder) {
    remembering_.add_slot(*slot);
    ++log_.probes[source == old_holder ? Probe::promoted_slot_remembered
                                       : Probe::remembered_slot_kept];
  }
  if (found.type == nullptr) return;

  const Type& type = *found.type;
  if (!is_small_and_plain(type) ||
      (!type.slots.empty() && queue_.size() >= rules_.shortcut_below)) {
    return stack_.push({found.object});
  }
  for_each_fixed_slot(found.object, type, [&](Word& own) MIDDEN_INLINE {
    ++tally_.slots;
    enqueue(rules_.geometry, own, found.young ? young_holder : old_holder);
  });
}

template <Company With>
template <typename Tracer<With>::Moves Moving>
void Tracer<With>::trace_batch() {
  for (std::uint32_t left = slots_per_batch; left != 0 && queue_.size() != 0; --left) {
    if (Moving == Moves::nothing && has_surveyed_enough()) return queue_.clear();
    trace_queued<Moving>();
  }
}

template <Company With>
void Tracer<With>::trace_some_queued() {
  rules_.fate == YoungFate::copied ? trace_batch<Moves::young>() : trace_batch<Moves::nothing>();
}

// Scanning objects.

template <Company With>
void Tracer<With>::scan_elements(ScanTask task, const Type& type, Source source) {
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
  // Most slots of a long array may need no work, so they are sifted on a copy that stays in
  // registers.
  const HeapGeometry geometry = rules_.geometry;
  for_each_element_slot(task.object, type, begin, end,
                        [&](Word& slot) MIDDEN_INLINE { feed(geometry, slot, source); });
}

template <Company With>
inline void Tracer<With>::scan(ScanTask task) {
  const Type& type = type_of(task.object);
  const Source source =
      rules_.geometry.is_young(task.object.address()) ? Source::young_holder : Source::old_holder;
  if (!type.element_slots.empty()) scan_elements(task, type, source);
  if (!task.is_whole()) return;
  for_each_fixed_slot(task.object, type, [&](Word& slot) MIDDEN_INLINE {
    ++tally_.slots;
    feed(rules_.geometry, slot, source);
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
inline void Tracer<With>::offer_if_due() {
  if (tally_.slots < next_offer_slots_) [[likely]]
    return;
  next_offer_slots_ = tally_.slots + rules_.offer_slots;
  taker_.offer(seat_, stack_);
}

template <Company With>
void Tracer<With>::scan_stack(std::size_t down_to) {
  while (stack_.size() > down_to) {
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

  // What a slot leads to is scanned at once, while it is in the cache.
  const std::size_t depth = stack_.size();
  const auto visit_slot = [&](Word& slot) MIDDEN_INLINE {
    ++tally_.slots;
    feed(rules_.geometry, slot, Source::remembered_set);
    if (stack_.size() > depth) scan_stack(depth);
  };
  const auto visit_owner = [&](Ref owner) {
    ++log_.probes[Probe::remembered_owner_traced];
    if (const Type& type = type_of(owner); type.is_irregular()) scan_irregular(owner, type);
    scan_stack(depth);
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
  // First, as they lead straight to young objects. A sample that began with a root might spend all
  // its slots on a new array of old ones.
  while (scan_a_dirty_block()) continue;
  while (true) {
    scan_stack();
    if (queue_.size() != 0) {
      trace_some_queued();
    } else if (EphemeronCell* const ready = weak_cells_.take_ready()) {
      trace_word(ready->value);
    } else if (!stack_.unspill()) {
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
  for (const Count& count :
       {tally.aged, tally.tenured, tally.retained_small, tally.retained_large, tally.marked_old}) {
    stats.objects_survived += count.objects;
    stats.survived_bytes += count.bytes;
  }
  const std::size_t copied_bytes = tally.aged.bytes + tally.tenured.bytes;
  const std::size_t retained_bytes = tally.retained_small.bytes + tally.retained_large.bytes;
  stats.objects_copied += tally.aged.objects + tally.tenured.objects;
  stats.copied_bytes += copied_bytes;
  stats.promoted_bytes += tally.tenured.bytes + retained_bytes;
  stats.promoted_in_place_bytes += retained_bytes;
  log_.small_survivor_bytes += copied_bytes + tally.retained_small.bytes;
  log_.old_growth_bytes += tally.tenured.bytes;
  log_.probes[Probe::object_aged] += tally.aged.objects;
  log_.probes[Probe::object_tenured] += tally.tenured.objects;
}

// For the leader, alone.

template <Company With>
void Tracer<With>::trace_word(Word& word) {
  ++tally_.slots;
  if (!rules_.geometry.refers_into_heap(word)) return;
  const Ref referent = referent_of(rules_.geometry, word);
  if (const Ref survivor = trace_object(referent); survivor != referent) redirect(word, survivor);
}

template <Company With>
Ref Tracer<With>::trace_object(Ref object) {
  const std::size_t block_index = rules_.geometry.block_index_of(object.address());
  return push(rules_.fate == YoungFate::copied ? reach<Moves::young>(object, block_index)
                                               : reach<Moves::nothing>(object, block_index));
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
    push(retain_uncopied(object, ground_.spaces.table.at(object.address())));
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
