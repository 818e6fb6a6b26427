// Programs whose young objects nearly all live, nearly all die, or change from one to the other.

#include "bench/rows/objects.h"
#include "bench/rows/shapes.h"
#include "bench/rows/workloads.h"

namespace midden::bench::workloads {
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

template <class T>
void retain_records(Trial& trial, std::size_t count) {
  Mutator& mutator = trial.attach();
  Vector<T> records(mutator);
  push_records(mutator, records, count);
  trial.finish(records.checksum());
}

// `make` allocates a T from a seed.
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

// Each link's outcome is computed from that of the link that it awaited.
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

}  // namespace

void retain(Trial& trial) { retain_records<Narrow>(trial, shapes::retain_records); }
void retain1(Trial& trial) { retain_records<Narrow>(trial, million); }
void retain_wide(Trial& trial) { retain_records<Wide>(trial, 3 * million); }
void retain_wide1(Trial& trial) { retain_records<Wide>(trial, million); }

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
  // With the 256 KiB array that holds them, 2 MiB.
  constexpr std::size_t kept_records = (2 * mib - 256 * kib) / object_bytes(type_of<Narrow>, 0);

  Mutator& mutator = trial.attach();
  Vector<Narrow> kept(mutator);
  push_records(mutator, kept, kept_records);
  Checksum checksum = churn_points(mutator);
  checksum.add(kept.checksum());
  trial.finish(checksum);
}

}  // namespace midden::bench::workloads
