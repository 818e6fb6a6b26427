// Programs that make rounds of two-object items, and keep some for a while, on one mutator or many.

#include <future>
#include <random>
#include <vector>

#include "bench/rows/objects.h"
#include "bench/rows/workloads.h"

namespace midden::bench::workloads {
namespace {

constexpr std::size_t items_per_round = 24'576;

struct Item {
  using Payload = Record<32>;

  Member<Payload*> payload;
  std::uint64_t key;

  static constexpr Layout layout() { return {"Item", {offsetof(Item, payload)}}; }

  // Safepoint.
  static Item* make(Mutator& mutator, std::uint64_t key) {
    const Rooted<Payload*> payload(mutator, Payload::make(mutator, key));
    Item* const item = or_throw(mutator.make<Item>());
    item->payload.store(mutator, payload.get());
    item->key = key;
    return item;
  }
};

// Every item is read exactly once, when it is let go, so the checksum covers all of them.
void retire(const Item* item, Checksum& checksum) {
  if (item != nullptr) checksum.add(item->key + item->payload->digest());
}

void retire_all(const Slots<Item>& slots, Checksum& checksum) {
  for (const Member<Item*>& slot : slots) retire(slot.get(), checksum);
}

Item* replace(Mutator& mutator, Member<Item*>& slot, Item* item) {
  Item* const evicted = slot.get();
  slot.store(mutator, item);
  return evicted;
}

struct Retention {
  std::size_t one_in;
  std::size_t rounds;
};

constexpr Retention mixed_retention{.one_in = 16, .rounds = 2};

// Holds the items that a Retention keeps, for as long as it says.
template <Retention Kept>
class Window {
 public:
  explicit Window(Mutator& mutator)
      : mutator_(mutator), slots_(mutator, or_throw(mutator.make<Slots<Item>>(capacity))) {}

  // Gives the item to let go: this one, an older one, or null.
  Item* offer(Item* item) {
    if (item->key % Kept.one_in != 0) return item;
    return replace(mutator_, (*slots_.get())[item->key / Kept.one_in % capacity], item);
  }

  const Slots<Item>& slots() const { return *slots_.get(); }

 private:
  static constexpr std::size_t capacity = items_per_round / Kept.one_in * Kept.rounds;

  Mutator& mutator_;
  Rooted<Slots<Item>*> slots_;
};

template <Retention Kept>
void run_alone(Trial& trial, std::size_t rounds) {
  Mutator& mutator = trial.attach();
  Window<Kept> window(mutator);
  Checksum checksum;
  for (std::uint64_t key = 0; key != rounds * items_per_round; ++key) {
    retire(window.offer(Item::make(mutator, key)), checksum);
  }
  retire_all(window.slots(), checksum);
  trial.finish(checksum);
}

// What the mutators of a shared row have in common.
class Commons {
 public:
  Commons(Mutator& mutator, std::size_t mutators)
      : mutators_(mutators),
        exchange_(mutator, or_throw(mutator.make<Slots<Item>>(exchange_slots))),
        old_data_(mutator, or_throw(mutator.make<Slots<Item>>(old_items))) {
    for (std::size_t i = 0; i != old_items; ++i) {
      Item* const item = Item::make(mutator, i);
      (*old_data_.get())[i].store(mutator, item);
    }
  }

  // The whole life of one mutator's thread.
  Checksum work(Heap& heap, std::size_t index) const {
    const std::uint64_t items = total_rounds / mutators_ * items_per_round;
    const std::size_t own_old_items = old_items / mutators_;

    Mutator mutator(heap, "worker");
    Window<mixed_retention> window(mutator);
    std::minstd_rand random(index + 1);
    std::size_t cursor = 0;
    Checksum checksum;
    for (std::uint64_t key = index * items; key != (index + 1) * items; ++key) {
      Item* item = Item::make(mutator, key);
      // The window keeps even keys, so these odd ones take nothing from it.
      if (key % replaces_old_one_in == 1) {
        // Uneven steps spare some neighbours, so old blocks are left with holes.
        cursor = (cursor + 1 + random() % 2) % own_old_items;
        item = replace(mutator, (*old_data_.get())[index * own_old_items + cursor], item);
      } else if (key % exchanged_one_in == 3) {
        item = exchange(mutator, (*exchange_.get())[random() % exchange_slots], item);
      } else {
        item = window.offer(item);
      }
      retire(item, checksum);
    }
    retire_all(window.slots(), checksum);
    return checksum;
  }

  void retire_the_rest(Checksum& checksum) const {
    retire_all(*exchange_.get(), checksum);
    retire_all(*old_data_.get(), checksum);
  }

 private:
  static constexpr std::size_t total_rounds = 2304;
  static constexpr std::size_t replaces_old_one_in = 8;
  static constexpr std::size_t exchanged_one_in = 64;
  static constexpr std::size_t exchange_slots = 4096;
  static constexpr std::size_t old_items =
      128 * mib /
      (word_bytes + object_bytes(type_of<Item>, 0) + object_bytes(type_of<Item::Payload>, 0));

  static Item* exchange(Mutator& mutator, Member<Item*>& slot, Item* item) {
    Item* taken = slot.get();
    while (!slot.compare_exchange(mutator, taken, item)) continue;
    return taken;
  }

  std::size_t mutators_;
  Persistent<Slots<Item>*> exchange_;
  Persistent<Slots<Item>*> old_data_;  // each mutator turns over a slice of its own
};

void run_shared(Trial& trial, std::size_t mutators) {
  Mutator& mutator = trial.attach();
  const Commons commons(mutator, mutators);
  mutator.collect(Collection::major);
  trial.restart();

  Checksum checksum;
  {
    const NativeRegion waiting(mutator);
    std::vector<std::future<Checksum>> threads;
    threads.reserve(mutators);
    for (std::size_t index = 0; index != mutators; ++index) {
      threads.push_back(std::async(std::launch::async,
                                   [&, index] { return commons.work(mutator.heap(), index); }));
    }
    for (std::future<Checksum>& thread : threads) checksum.add(thread.get());
  }
  commons.retire_the_rest(checksum);
  trial.finish(checksum);
}

}  // namespace

void ephemeral(Trial& trial) {
  constexpr std::size_t rounds = 6144;
  Mutator& mutator = trial.attach();
  Checksum checksum;
  for (std::uint64_t key = 0; key != rounds * items_per_round; ++key) {
    retire(Item::make(mutator, key), checksum);
  }
  trial.finish(checksum);
}

void mixed(Trial& trial) { run_alone<mixed_retention>(trial, 4096); }
void high_survival(Trial& trial) { run_alone<Retention{.one_in = 2, .rounds = 8}>(trial, 2560); }
void shared(Trial& trial) { run_shared(trial, 3); }
void shared8(Trial& trial) { run_shared(trial, 8); }

}  // namespace midden::bench::workloads
