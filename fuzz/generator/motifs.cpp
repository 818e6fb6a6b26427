#include "fuzz/generator/motifs.h"

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>

namespace midden::fuzz {
namespace {

using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Shape;
using repro::Step;
using Kind = Writer::Kind;

// The parts that motifs share.

void up_to(std::uint32_t times, Writer& writer, std::invocable auto action) {
  for (std::uint32_t left = writer.random().between(1, times); left > 0; --left) action();
}

void maybe_stray(Writer& writer) {
  if (writer.random().one_in(5)) writer.add_any();
}

void collect(Writer& writer) {
  maybe_stray(writer);
  up_to(2, writer, [&] { writer.add(draw_collection(writer)); });
}

// Makes everything that is alive old.
void tenure(Writer& writer) {
  if (writer.settings().tenuring_age > 3 || writer.random().one_in(2)) {
    writer.add(Op::major);
    return;
  }
  for (std::uint64_t age = 0; age < writer.settings().tenuring_age; ++age) writer.add(Op::minor);
}

void drop(Writer& writer, Root root) {
  const Op op =
      writer.random().one_in(6) ? writer.random().pick({Op::release, Op::explain}) : Op::drop;
  writer.add({.op = op, .to = root});
}

void store(Writer& writer, Root holder, Root value) {
  writer.add({.op = Op::store, .to = holder, .from = value, .slot = writer.slot_of(holder)});
}

void store_by_swap(Writer& writer, Root holder, Root value) {
  const Root seen = writer.spare({holder, value});
  const std::uint32_t slot = writer.slot_of(holder);
  writer.add({.op = Op::load, .to = seen, .from = holder, .slot = slot});
  writer.add({.op = Op::cas, .to = holder, .from = value, .with = seen, .slot = slot});
}

void store_by_copy(Writer& writer, Root holder, Root value) {
  const Root source = writer.make(Kind::array, {holder, value});
  const std::uint32_t last = writer.slot_of(source);
  const std::uint32_t before = writer.random().skewed(last + 1) - 1;
  writer.add({.op = Op::store, .to = source, .from = value, .slot = last});
  writer.add({.op = Op::copy,
              .to = holder,
              .from = source,
              .slot = writer.slot_of(holder),
              .from_slot = last - before,
              .count = before + writer.random().between(1, 2)});
  drop(writer, source);
}

// Leaves a new object reachable through the holder alone.
void hang_new_object(Writer& writer, Root holder) {
  Random& random = writer.random();
  const Root value = writer.make(Kind::object, {holder});
  if (random.one_in(8)) writer.add({.op = Op::tag, .to = value, .count = random.between(1, 3)});
  if (writer.held_by(holder).kind == Kind::array && random.one_in(3)) {
    store_by_copy(writer, holder, value);
  } else {
    (random.one_in(5) ? store_by_swap : store)(writer, holder, value);
  }
  drop(writer, value);
}

// Gives the object something that the collector keeps on the side.
void watch(Writer& writer, Root object) {
  Step step = writer.draw(writer.random().pick({Op::weak, Op::ephemeron, Op::finalizer, Op::id}));
  (step.op == Op::ephemeron && !writer.random().one_in(3) ? step.with : step.from) = object;
  step.to = writer.spare({object});
  writer.add(step);
}

// Objects that take up blocks quickly, and give the oracle little to read.
Step draw_ballast(Writer& writer, Op op, std::uint64_t total_bytes) {
  const std::uint64_t bytes_each =
      writer.settings().block_bytes / writer.random().pick({1U, 2U, 4U, 8U});
  const Shape shape =
      op == Op::list ? writer.random().pick({Shape::wide, Shape::table}) : Shape::bytes;
  const std::uint32_t length = writer.sizes().length_near(shape, bytes_each);
  const std::uint32_t count =
      writer.random().near(total_bytes / repro::heap_bytes_of(shape, length));
  return {.op = op, .to = writer.spare(), .shape = shape, .length = length, .count = count};
}

// The motifs.

void old_holds_young(Writer& writer) {
  const bool fresh = writer.random().one_in(2);
  const Root holder = fresh ? writer.make(Kind::writable) : writer.holding(Kind::writable);
  if (fresh) tenure(writer);
  up_to(2, writer, [&] {
    up_to(3, writer, [&] { hang_new_object(writer, holder); });
    collect(writer);
  });
}

// The holder is older than its target, so it turns old first.
void staggered_ages(Writer& writer) {
  const Root holder = writer.make(Kind::writable);
  up_to(3, writer, [&] {
    writer.add(Op::minor);
    hang_new_object(writer, holder);
  });
  up_to(3, writer, [&] { writer.add(Op::minor); });
}

// A path that is the only way to each of its objects, and along which their ages rise and fall.
void mixed_ages(Writer& writer) {
  Random& random = writer.random();
  const auto make_link = [&](Writer::Busy busy) {
    if (random.one_in(3)) return writer.make(Kind::writable, busy);
    const Root link = writer.spare(busy);
    writer.add({.op = Op::alloc, .to = link, .shape = Shape::pair});
    return link;
  };
  Root head = make_link({});
  Root tail = writer.spare({head});
  writer.add({.op = Op::move, .to = tail, .from = head});
  up_to(3, writer, [&] {
    writer.add(Op::minor);
    if (!random.one_in(3)) {
      const Root link = make_link({head, tail});
      store(writer, link, head);
      drop(writer, std::exchange(head, link));
    }
    if (!random.one_in(3)) {
      const Root link = make_link({head, tail});
      store(writer, tail, link);
      drop(writer, std::exchange(tail, link));
    }
  });
  drop(writer, tail);
  up_to(2, writer, [&] { writer.add(Op::minor); });
}

// Objects turn old in the holes between dirty ones, and both kinds hold young objects. So one
// tracing thread adds to the very words of the side tables that another is reading.
void tenure_among_dirty(Writer& writer) {
  Random& random = writer.random();
  const std::uint32_t count = random.between(4, 12);
  const Shape shape = random.pick({Shape::pair, Shape::pair, Shape::record});
  const Root residents = writer.spare();
  writer.add({.op = Op::alloc, .to = residents, .shape = Shape::anchored, .length = count});
  writer.add({.op = Op::fill, .to = residents, .shape = shape, .count = count});
  writer.add(Op::major);
  writer.add({.op = Op::thin, .to = residents, .count = 2});
  writer.add(Op::major);

  const Root newcomer = writer.spare({residents});
  const Root member = writer.spare({residents, newcomer});
  writer.add({.op = Op::load, .to = member, .from = residents});
  // There is room for more than one race, and each is over in a few switch points.
  up_to(3, writer, [&] {
    writer.add({.op = Op::alloc, .to = newcomer, .shape = shape});
    for (std::uint64_t age = 1; age < writer.settings().tenuring_age; ++age) writer.add(Op::minor);
    for (const Root holder : {member, newcomer, residents}) {
      writer.add({.op = Op::fill, .to = holder, .count = 1});
    }
    writer.add(Op::minor);
  });
  writer.add(Op::minor);
}

// Sharing and cycles, with some of it left unreachable.
void knot(Writer& writer) {
  const Root a = writer.make(Kind::writable);
  const Root b = writer.make(Kind::writable, {a});
  const std::array roots{a, b, writer.holding(Kind::writable, {a, b})};
  up_to(5, writer, [&] {
    const Root holder = writer.random().pick(roots);
    store(writer, holder, writer.random().pick(roots));
  });
  up_to(3, writer, [&] { drop(writer, writer.random().pick(roots)); });
  collect(writer);
}

// Many children that have children, so that the mark stack overflows with work that matters.
void fan_out(Writer& writer) {
  const Root holder = writer.make(Kind::array);
  const Root child = writer.spare({holder});
  writer.add(writer.draw_shaped(Op::fill, holder, Kind::writable));
  up_to(4, writer, [&] {
    writer.add({.op = Op::load, .to = child, .from = holder, .slot = writer.slot_of(holder)});
    (writer.random().one_in(4) ? watch : hang_new_object)(writer, child);
  });
  drop(writer, child);
  collect(writer);
}

void thicket(Writer& writer) { add_thicket(writer, writer.random().between(30, 250)); }

// A major that the pacer starts leaves its sweep, which the next allocations or pauses then meet.
void paced_major(Writer& writer) {
  const Root ballast = writer.spare();
  Random& random = writer.random();
  writer.add({.op = Op::list,
              .to = ballast,
              .shape = Shape::anchored,
              .length = random.skewed(31),
              .count = random.skewed(255)});
  if (!random.one_in(4)) drop(writer, ballast);
  const repro::HeapSettings& heap = writer.settings();
  const std::uint64_t due_bytes = heap.min_old_growth_bytes + heap.max_nursery_bytes;
  writer.add({.op = Op::charge, .count = static_cast<std::uint32_t>(due_bytes)});
  up_to(3, writer, [&] {
    writer.add_preempted(writer.draw_shaped(Op::alloc, writer.spare({ballast}), Kind::object));
  });
}

void share(Writer& writer) {
  const Root global = writer.spare_of(RootKind::global);
  if (writer.held_by(global).kind < Kind::writable) {
    writer.add({.op = Op::move, .to = global, .from = writer.holding(Kind::writable)});
    if (writer.random().one_in(2)) tenure(writer);
  }
  hang_new_object(writer, global);
}

// Leaves old blocks sparse, compacts or sweeps them, and then allocates into what was freed.
void fragment(Writer& writer) {
  Random& random = writer.random();
  const Root holder = writer.spare();
  const std::uint32_t count = random.between(4, std::min(writer.style().max_bulk_count, 48U));
  const std::uint32_t blocks = random.between(2, random.one_in(2) ? 4 : 9);
  Step fill = writer.draw_shaped(Op::fill, holder, Kind::object);
  fill.count = count;
  if (!random.one_in(4)) {
    const std::uint64_t bytes_each = writer.settings().block_bytes * blocks / count;
    fill.shape = random.pick({Shape::bytes, Shape::bytes, Shape::table, Shape::array});
    fill.length = writer.sizes().length_near(
        fill.shape, std::min(bytes_each, writer.settings().large_object_bytes - 24));
  }
  writer.add({.op = Op::alloc, .to = holder, .shape = Shape::array, .length = count});
  writer.add(fill);
  // After a compaction no free block is backed, so the next must ask for its pages.
  random.one_in(3) ? writer.add(Op::compact) : tenure(writer);
  writer.add({.op = Op::thin, .to = holder, .count = 1 + random.skewed(count / 2)});

  const Root survivor = random.one_in(4) ? writer.spare_of(RootKind::pin) : writer.spare({holder});
  writer.add({.op = Op::load, .to = survivor, .from = holder});
  if (random.one_in(2)) (random.one_in(2) ? watch : hang_new_object)(writer, survivor);
  writer.add(random.pick({Op::compact, Op::compact, Op::major}));
  if (random.one_in(2)) return;
  writer.add(random.one_in(2) ? fill : writer.draw_shaped(Op::fill, holder, Kind::object));
  collect(writer);
}

void weak_tangle(Writer& writer) {
  Random& random = writer.random();
  const Root a = writer.make(Kind::writable);
  const Root b = writer.make(Kind::object, {a});
  const std::array roots{a, b, writer.spare({a, b})};
  const auto any = [&] { return random.pick(roots); };
  up_to(6, writer, [&] {
    switch (random.below(8)) {
      case 0: writer.add(draw_collection(writer)); break;
      case 1: hang_new_object(writer, any()); break;
      case 2: store(writer, a, writer.holding(Kind::readable)); break;
      case 3: writer.add({.op = Op::weak, .to = roots[2], .from = any()}); break;
      case 4: writer.add({.op = Op::ephemeron, .to = any(), .from = any(), .with = any()}); break;
      default: watch(writer, any());
    }
  });
  up_to(2, writer, [&] {
    up_to(2, writer, [&] { drop(writer, any()); });
    collect(writer);
    writer.add(random.pick({Op::load, Op::finalize, Op::find}));
  });
}

// What only a dying object reaches must live for its finalizer.
void revival(Writer& writer) {
  const Root dying = writer.make(Kind::writable);
  const Root child = writer.make(Kind::object, {dying});
  const Root link = writer.spare({dying, child});
  const Op op = writer.random().pick({Op::move, Op::weak, Op::ephemeron});
  writer.add({.op = op, .to = link, .from = child, .with = writer.random().pick({dying, child})});
  store(writer, dying, link);
  up_to(2, writer, [&] {
    Step finalizer = writer.draw(Op::finalizer);
    finalizer.from = writer.random().pick({dying, dying, child});
    writer.add(finalizer);
  });
  if (writer.random().one_in(3)) collect(writer);
  if (writer.random().one_in(6)) writer.add({.op = Op::cancel, .from = dying});
  for (const Root root : {dying, link, child}) {
    if (!writer.random().one_in(5)) drop(writer, root);
  }
  collect(writer);
  writer.add(Op::finalize);
  collect(writer);
}

void ephemeron_chain(Writer& writer) {
  Step chain = writer.draw(Op::chain);
  chain.to = writer.spare({chain.with});
  writer.add(chain);
  collect(writer);
  drop(writer, chain.with);
  collect(writer);
}

// Enough entries to make an index grow, of which some then die.
void many_entries(Writer& writer) {
  const Root holder = writer.make(Kind::array);
  const Root root = writer.spare({holder});
  Step entry = writer.draw(writer.random().pick({Op::id, Op::finalizer}));
  entry.from = root;
  up_to(std::min(writer.style().max_bulk_count, 24U), writer, [&] {
    writer.add({.op = Op::alloc, .to = root});
    writer.add(entry);
    if (writer.random().one_in(3)) store(writer, holder, root);
  });
  collect(writer);
  up_to(3, writer, [&] { writer.add(writer.random().pick({Op::find, Op::cancel, Op::peek_id})); });
}

void pinned_among_others(Writer& writer) {
  const Root pin = writer.spare_of(RootKind::pin);
  const Root object = writer.holding(Kind::writable);
  writer.add({.op = Op::move, .to = pin, .from = object});
  if (writer.random().one_in(3)) {
    writer.add({.op = Op::move, .to = writer.spare_of(RootKind::pin), .from = object});
  }
  hang_new_object(writer, pin);
  collect(writer);
  drop(writer, pin);
  collect(writer);
}

// Many slots that lead to the same few objects, for helpers to race for.
void fan_in(Writer& writer) {
  Random& random = writer.random();
  const Root crowd = writer.spare();
  const std::uint32_t distinct = random.skewed(15);
  const std::uint32_t length = distinct << random.between(1, 4);
  writer.add({.op = Op::alloc, .to = crowd, .shape = Shape::array, .length = length});
  Step fill = writer.draw_shaped(Op::fill, crowd, Kind::object);
  fill.count = distinct;
  writer.add(fill);
  for (std::uint32_t filled = distinct; filled < length; filled *= 2) {
    writer.add({.op = Op::copy, .to = crowd, .from = crowd, .slot = filled, .count = filled});
  }
  if (random.one_in(3)) {
    // So that some copies find no room.
    writer.add(Op::forbid);
    writer.add(draw_ballast(writer, Op::garbage, 2 * writer.settings().heap_limit_bytes));
    writer.add(Op::allow);
  }
  collect(writer);
}

// Lets allocation alone start the collections, with nearly all or nearly nothing surviving.
void pressure(Writer& writer) {
  const Op op = writer.random().pick({Op::list, Op::garbage});
  const std::uint64_t bytes = writer.settings().initial_nursery_bytes;
  writer.add(draw_ballast(writer, op, bytes * writer.random().between(1, 3)));
}

void exhaust_heap(Writer& writer) {
  constexpr std::uint64_t max_blocks = 24;
  const repro::HeapSettings& heap = writer.settings();
  const std::uint64_t room = std::min(heap.heap_limit_bytes, max_blocks * heap.block_bytes);
  const Step ballast = draw_ballast(writer, Op::list, room / writer.random().between(1, 2));
  writer.add(ballast);
  up_to(4, writer, [&] { writer.add_any(); });
  drop(writer, ballast.to);
  writer.add(Op::alloc);
}

void without_collections(Writer& writer) {
  writer.add(Op::forbid);
  up_to(3, writer, [&] {
    switch (writer.random().below(4)) {
      case 0: pressure(writer); break;
      case 1: writer.add(writer.random().pick({Op::yield, Op::stall})); break;
      default: writer.add_any();
    }
  });
  writer.add(writer.random().pick({Op::poll, Op::minor, Op::alloc}));
  writer.add(Op::allow);
}

// Leaves the heap with work pending, and comes back to it, or to its successor.
void leave_and_return(Writer& writer) {
  Random& random = writer.random();
  const std::uint32_t heap = writer.current_heap();
  const Root kept =
      writer.spare_of(random.pick({RootKind::handle, RootKind::global, RootKind::pin}));
  writer.add({.op = Op::move, .to = kept, .from = writer.holding(Kind::writable)});
  if (random.one_in(2)) tenure(writer);
  up_to(2, writer, [&] { (random.one_in(2) ? watch : hang_new_object)(writer, kept); });
  if (random.one_in(4))
    writer.add(random.pick({Op::enter_native, Op::queue_finalizers, Op::charge}));
  writer.add(random.pick({Op::detach, Op::detach, Op::attach, Op::destroy_heap}));
  maybe_stray(writer);
  writer.add({.op = Op::attach, .count = heap});
  collect(writer);
}

// Fills nurseries with what lives, so that the pacer's minors promote in place. Other objects are
// caught up in that, dead or alive, and some of it dies afterwards.
void long_lived_cohort(Writer& writer) {
  const Step cohort = draw_ballast(writer, Op::list, writer.settings().max_nursery_bytes);
  up_to(3, writer, [&] {
    const Root bystander = writer.make(Kind::writable, {cohort.to});
    if (writer.random().one_in(2)) watch(writer, bystander);
    if (writer.random().one_in(2))
      hang_new_object(writer, writer.holding(Kind::writable, {cohort.to}));
    if (writer.random().one_in(2)) drop(writer, bystander);
    writer.add(cohort);
    if (writer.random().one_in(4)) drop(writer, cohort.to);
  });
  hang_new_object(writer, writer.holding(Kind::writable));
  collect(writer);
}

// Much that only an ephemeron or a finalizer leads to, which no survey sees before it decides.
void hidden_cohort(Writer& writer) {
  Random& random = writer.random();
  const Root hidden = writer.spare();
  const std::uint64_t pairs = writer.settings().sample_bytes / repro::heap_bytes_of(Shape::pair, 0);
  writer.add({.op = Op::list,
              .to = hidden,
              .shape = Shape::pair,
              .count = random.near(pairs) + random.skewed(15)});
  if (random.one_in(2)) {
    writer.add({.op = Op::finalizer, .from = hidden});
  } else {
    const Root key = writer.holding(Kind::object, {hidden});
    writer.add(
        {.op = Op::ephemeron, .to = writer.spare({hidden, key}), .from = hidden, .with = key});
  }
  drop(writer, hidden);
  writer.add(Op::fill_nursery);
}

// Nursery after nursery lives but for a little, so that a budget is spent in instalments.
void steady_waste(Writer& writer) {
  const repro::HeapSettings& heap = writer.settings();
  const std::uint32_t instalments = writer.random().pick({1U, 1U, 2U, 3U, 4U});
  const std::uint64_t least_bytes = repro::heap_bytes_of(Shape::bytes, 0);
  const std::uint64_t waste_bytes =
      std::clamp(heap.dead_budget_bytes / instalments, least_bytes, heap.large_object_bytes);
  const Step waste{.op = Op::garbage,
                   .shape = Shape::bytes,
                   .length = static_cast<std::uint32_t>(waste_bytes - least_bytes),
                   .count = 1};
  const Step cohort = draw_ballast(writer, Op::list, heap.max_nursery_bytes);
  for (std::uint32_t left = instalments + 2; left > 0; --left) {
    writer.add(waste);
    writer.add(cohort);
  }
}

struct Motif {
  void (*add)(Writer&);
  std::array<std::uint32_t, all_targets.size()> weights;  // midgc, lifecycle
};

constexpr auto motifs = std::to_array<Motif>({
    {old_holds_young, {12, 6}},
    {staggered_ages, {6, 3}},
    {mixed_ages, {4, 2}},
    {tenure_among_dirty, {2, 1}},
    {knot, {6, 3}},
    {fan_out, {4, 2}},
    {fan_in, {2, 1}},
    {thicket, {3, 2}},
    {paced_major, {3, 2}},
    {share, {10, 4}},
    {fragment, {5, 5}},
    {weak_tangle, {8, 8}},
    {revival, {4, 8}},
    {ephemeron_chain, {2, 2}},
    {many_entries, {1, 1}},
    {pinned_among_others, {4, 4}},
    {long_lived_cohort, {6, 4}},
    {hidden_cohort, {3, 3}},
    {steady_waste, {2, 2}},
    {pressure, {2, 2}},
    {exhaust_heap, {1, 4}},
    {without_collections, {2, 2}},
    {leave_and_return, {2, 12}},
});

}  // namespace

void add_motif(Writer& writer) {
  // These need rare settings, so they come more often where they have them.
  const repro::HeapSettings& heap = writer.settings();
  if (heap.helpers != 0 && writer.random().one_in(3))
    return writer.random().pick({fan_in, fan_in, tenure_among_dirty})(writer);
  if (heap.promotion == repro::Promoting::adaptive && heap.in_place_percent == 0 &&
      writer.random().one_in(5))
    return hidden_cohort(writer);

  std::array<std::uint32_t, motifs.size()> weights{};
  std::ranges::transform(motifs, weights.begin(), [&](const Motif& motif) {
    return motif.weights[static_cast<std::size_t>(writer.style().target)];
  });
  motifs[writer.random().weighted(weights)].add(writer);
}

void add_thicket(Writer& writer, std::uint32_t most_objects) {
  Random& random = writer.random();
  const std::uint32_t width = random.near(1U << random.pick({2U, 3U, 3U, 4U, 5U}));
  std::uint32_t count = 1 + width;
  while (1 + count * width <= most_objects) count = 1 + count * width;
  const Root root = writer.spare();
  writer.add({.op = Op::bush,
              .to = root,
              .shape = random.pick({Shape::tuple, Shape::tuple, Shape::array, Shape::array,
                                    Shape::table, Shape::traced}),
              .length = width,
              .count = random.one_in(3) ? most_objects : count});
  writer.add(draw_collection(writer));
  // Every later cycle would pay for it.
  if (!random.one_in(4)) drop(writer, root);
}

Step draw_collection(Writer& writer) {
  Random& random = writer.random();
  // Only a collection that the pacer starts may choose to promote in place.
  const bool adaptive = writer.settings().promotion == repro::Promoting::adaptive;
  if (random.one_in(adaptive ? 6 : 24))
    return writer.draw(random.pick({Op::fill_nursery, Op::charge}));
  return {.op = random.pick({Op::minor, Op::minor, Op::minor, Op::major, Op::major, Op::compact})};
}

}  // namespace midden::fuzz
