// Steps that make or change many objects. Each stops at the first allocation that fails.

#include <algorithm>

#include "repro/runner/actor.h"

namespace midden::repro {
namespace {

std::size_t position_of_link(std::size_t link, std::size_t count, Order order) {
  // A prime greater than any count, so multiplying by it permutes.
  constexpr std::size_t stride = 2'654'435'761;
  if (order == Order::shuffled) return link * stride % count;
  return order == Order::forward ? link : count - 1 - link;
}

}  // namespace

void Actor::build_list(const Step& step) {
  Temporary head(*own_roots_, get(step.to));
  for (std::uint32_t i = 0; i != step.count; ++i) {
    const Word node = allocate(step.shape, step.length);
    if (node == 0) break;
    initialize_first_slot(node, head.get());
    head.set(node);
  }
  set(step.to, head.get());
}

// Nodes are numbered from 1 in level order, so a number's bits spell the way down to its node.
// Building from the top stores young children into parents that have had time to age.
void Actor::build_tree(const Step& step) {
  const Temporary root(*own_roots_, step.count != 0 ? allocate(Shape::pair, 0) : 0);
  for (std::uint32_t number = 2; number <= step.count && root.get() != 0; ++number) {
    const Word node = allocate(Shape::pair, 0);
    if (node == 0) break;
    Word parent = root.get();
    for (std::uint32_t bit = std::bit_floor(number) / 2; bit > 1; bit /= 2) {
      parent = Object(pointer_in(parent)).load((number & bit) != 0 ? 1 : 0);
    }
    store(parent, number % 2, node);
  }
  set(step.to, root.get());
}

// With two slots or more to share the count, the recursion is shallow.
Word Actor::build_bush(const Step& step, std::size_t count) {
  const Temporary node(*own_roots_, count != 0 ? allocate(step.shape, step.length) : 0);
  const std::size_t slots = slot_count_of(node.get());
  if (slots < 2) return node.get();
  for (std::size_t slot = 0, left = count - 1; left != 0; ++slot) {
    const std::size_t share = (left - 1) / (slots - slot) + 1;
    const Word child = build_bush(step, share);
    if (child == 0) break;
    store(node.get(), slot, child);
    left -= share;
  }
  return node.get();
}

void Actor::fill(const Step& step) {
  const Temporary holder(*own_roots_, get(step.to));
  const std::size_t count = std::min<std::size_t>(step.count, slot_count_of(holder.get()));
  for (std::size_t slot = 0; slot != count; ++slot) {
    const Word object = allocate(step.shape, step.length);
    if (object == 0) break;
    store(holder.get(), slot, object);
  }
}

void Actor::thin(const Step& step) {
  const Word holder = get(step.to);
  const std::size_t slots = slot_count_of(holder);
  for (std::size_t slot = 0; slot != slots; ++slot) {
    if (step.count == 0 || slot % step.count != 0) store(holder, slot, 0);
  }
}

void Actor::make_garbage(const Step& step) {
  for (std::uint32_t i = 0; i != step.count; ++i) {
    if (allocate(step.shape, step.length, Purpose::garbage) == 0) break;
  }
}

// In a no-collection scope, where no collection can come, it stops just past the biggest budget.
void Actor::fill_nursery() {
  const HeapSettings& settings = run_.scenario().heap;
  const std::uint64_t bytes =
      std::min(settings.large_object_bytes, settings.block_bytes / 4) / word_bytes * word_bytes;
  const auto length = static_cast<std::uint32_t>(bytes - heap_bytes_of(Shape::bytes, 0));
  const std::uint64_t most_bytes =
      std::max(settings.initial_nursery_bytes, settings.max_nursery_bytes) +
      2 * settings.block_bytes;
  const std::uint64_t cycles = tested_->cycles();
  for (std::uint64_t spent = 0; spent < most_bytes && tested_->cycles() == cycles; spent += bytes) {
    if (allocate(Shape::bytes, length, Purpose::garbage) == 0) break;
  }
}

void Actor::build_chain(const Step& step) {
  Temporary key(*own_roots_, get(step.with));
  const Temporary links(*own_roots_, allocate(Shape::array, step.count));
  for (std::uint32_t link = 0; link != step.count && links.get() != 0; ++link) {
    const Temporary value(*own_roots_, allocate(Shape::leaf, 0));
    const Word ephemeron = value.get() != 0 ? make_ephemeron(key.get(), value.get()) : 0;
    if (ephemeron == 0) break;
    store(links.get(), position_of_link(link, step.count, step.order), ephemeron);
    key.set(value.get());
  }
  set(step.to, links.get());
}

}  // namespace midden::repro
