// Programs whose young objects nearly all live, nearly all die, or change from one to the other.

#include "bench/rows/objects.h"
#include "bench/rows/row.h"
#include "bench/rows/shapes.h"

namespace midden::bench {
namespace {

constexpr std::size_t million = 1'000'000;

using Narrow = Record<64>;
using Wide = Record<104>;
using Point = Record<24>;

struct ListNode {
  Member<ListNode*> next;
  std::uint64_t value;

  static constexpr Layout layout() { return {"ListNode", {offsetof(ListNode, next)}}; }
};

struct Instance {
  Member<Narrow*> its_class;
  std::uint64_t x;
  std::uint64_t y;

  static constexpr Layout layout() { return {"Instance", {offsetof(Instance, its_class)}}; }

  std::uint64_t digest() const { return its_class->fields.front() + x * 3 + y; }
};

struct Promise {
  using Outcome = Record<32>;

  Member<Promise*> awaited;
  Member<Outcome*> outcome;
  std::uint64_t depth;

  static constexpr Layout layout() {
    return {"Promise", {offsetof(Promise, awaited), offsetof(Promise, outcome)}};
  }

  std::uint64_t digest() const {
    Checksum chain;
    for (const Promise* link = this; link != nullptr; link = link->awaited.get()) {
      chain.add(link->outcome->digest() + link->depth);
    }
    return chain.value();
  }
};

template <class T, std::size_t Count>
void retain(Trial& trial) {
  Mutator& mutator = trial.attach();
  Vector<T> records(mutator);
  push_records(mutator, records, Count);
  trial.finish(records.checksum());
}

// Fills one short-lived array after another. `make` allocates a T from a seed.
template <class T, class Make>
Checksum churn(Mutator& mutator, Make make) {
  constexpr std::size_t rounds = 20'000;
  constexpr std::size_t records_per_round = 1000;
  Checksum checksum;
  for (std::size_t round = 0; round != rounds; ++round) {
    Vector<T> records(mutator);
    for (std::size_t i = 0; i != records_per_round; ++i) records.push(make(round + i));
    checksum.add(records.checksum());
  }
  return checksum;
}

Checksum churn_points(Mutator& mutator) {
  return churn<Point>(mutator, [&](std::uint64_t seed) { return Point::make(mutator, seed); });
}

// Builds a chain of promises. Each one's outcome is computed from that of the one it awaited.
Promise* make_chain(Mutator& mutator, std::size_t links, std::uint64_t seed) {
  Rooted<Promise*> last(mutator);
  for (std::size_t depth = 0; depth != links; ++depth) {
    Promise* const promise = or_throw(mutator.make<Promise>());
    promise->awaited.store(mutator, last.get());
    promise->depth = depth;
    last.set(promise);
    Promise::Outcome* const outcome = Promise::Outcome::make(mutator, seed);
    last->outcome.store(mutator, outcome);
    seed = outcome->digest();
  }
  return last.get();
}

void deeplist(Trial& trial) {
  Mutator& mutator = trial.attach();
  Rooted<ListNode*> head(mutator);
  for (std::size_t i = 0; i != 3 * million; ++i) {
    ListNode* const node = or_throw(mutator.make<ListNode>());
    node->next.store(mutator, head.get());
    node->value = i;
    head.set(node);
  }
  Checksum checksum;
  for (const ListNode* node = head.get(); node != nullptr; node = node->next.get()) {
    checksum.add(node->value);
  }
  trial.finish(checksum);
}

void churn_alloc(Trial& trial) { trial.finish(churn_points(trial.attach())); }

void push_cls(Trial& trial) {
  Mutator& mutator = trial.attach();
  const Rooted<Narrow*> shared_class(mutator, Narrow::make(mutator, million));
  trial.finish(churn<Instance>(mutator, [&](std::uint64_t seed) {
    Instance* const instance = or_throw(mutator.make<Instance>());
    instance->its_class.store(mutator, shared_class.get());
    instance->x = seed;
    instance->y = seed + 1;
    return instance;
  }));
}

void asyncpipe(Trial& trial) {
  constexpr std::size_t links = 1024;
  constexpr std::size_t batch_bytes =
      links * (object_bytes(type_of<Promise>, 0) + object_bytes(type_of<Promise::Outcome>, 0));
  constexpr std::size_t batches = (15 * mib + mib / 2) / batch_bytes;

  Mutator& mutator = trial.attach();
  Vector<Promise> pending(mutator);
  Checksum checksum;
  for (std::size_t batch = 0; batch != batches; ++batch) {
    Promise* const chain = make_chain(mutator, links, batch);
    if (batch % 4 == 0) {
      checksum.add(chain->digest());
    } else {
      pending.push(chain);
    }
  }
  checksum.add(pending.checksum());
  trial.finish(checksum);
}

void phase_flip(Trial& trial) {
  Mutator& mutator = trial.attach();
  Checksum checksum;
  for (std::size_t flip = 0; flip != 3; ++flip) {
    {
      Vector<Narrow> kept(mutator);
      push_records(mutator, kept, million, flip * million);
      checksum.add(kept.checksum());
    }
    checksum.add(churn_points(mutator));
  }
  trial.finish(checksum);
}

void live_prefix(Trial& trial) {
  // Together with the 256 KiB array that holds them, these records take 2 MiB.
  constexpr std::size_t kept_records = (2 * mib - 256 * kib) / object_bytes(type_of<Narrow>, 0);

  Mutator& mutator = trial.attach();
  Vector<Narrow> kept(mutator);
  push_records(mutator, kept, kept_records);
  Checksum checksum = churn_points(mutator);
  checksum.add(kept.checksum());
  trial.finish(checksum);
}

bool allocated_15_mib(const Measurement& run) {
  if (!run.heap_at_end) return false;
  std::size_t bytes = run.heap_at_end->young_bytes + run.heap_at_end->old_bytes;
  for (const CycleStats& cycle : run.cycles) bytes += cycle.input_bytes - cycle.survived_bytes;
  return bytes >= 15 * mib;
}

constexpr Subject nursery_nearly_filled{"15 MiB were allocated", allocated_15_mib};

}  // namespace

std::vector<Row> promotion_rows() {
  return {
      {"retain", "promotion", retain<Narrow, shapes::retain_records>, minor_met_live_data,
       "3M records of 64 bytes pushed onto one doubling array; all kept"},
      {"retain1", "promotion", retain<Narrow, million>, minor_met_live_data,
       "retain, with 1M records"},
      {"retain_wide", "promotion", retain<Wide, 3 * million>, minor_met_live_data,
       "retain, with records of 104 bytes"},
      {"retain_wide1", "promotion", retain<Wide, million>, minor_met_live_data,
       "retain_wide, with 1M records"},
      {"deeplist", "promotion", deeplist, minor_met_live_data,
       "one linked list of 3M nodes; all kept"},
      {"churn_alloc", "promotion", churn_alloc, minor_ran,
       "20,000 times, push 1,000 two-number records onto a fresh array and drop it"},
      {"push_cls", "promotion", push_cls, minor_ran,
       "churn_alloc, with records that refer to one class object"},
      {"asyncpipe", "promotion", asyncpipe, nursery_nearly_filled,
       "15.5 MiB of chained promises; three quarters kept"},
      {"phase_flip", "promotion", phase_flip, minor_met_live_data,
       "retain1, dropped, then churn_alloc; three times"},
      {"live_prefix", "promotion", live_prefix, minor_met_live_data,
       "keeps 2 MiB, then churn_alloc"},
  };
}

}  // namespace midden::bench
