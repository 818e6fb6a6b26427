// Each part makes one mistake. The tests require that a report names the lines marked here.

#include <array>
#include <cstdio>
#include <cstring>
#include <thread>

#include "tests/instruments/client/client.h"

namespace client {
namespace {

std::uint64_t stale_read(Mutator& mutator, std::size_t count) {
  for (std::size_t i = 0; i != count; ++i) make_pair(mutator, i);
  const Rooted<Pair*> head(mutator, make_pair(mutator, 7));
  const Pair* const copy = head.get();
  Pair* const tail = mutator.make<Pair>();  // stale-read: trigger
  head->next.store(mutator, tail);
  return copy->value;  // stale-read: fault
}

std::uint64_t stale_write(Mutator& mutator, std::size_t /*count*/) {
  const Rooted<Pair*> head(mutator, make_pair(mutator, 7));
  head->next.store(mutator, mutator.make<Pair>());  // stale-write: trigger, fault
  return head->next.get() != nullptr ? 1 : 0;
}

std::uint64_t missing_root(Mutator& mutator, std::size_t count) {
  const Pair* const pair = make_pair(mutator, 7);
  for (std::size_t i = 0; i != count; ++i) mutator.poll();  // missing-root: trigger
  return pair->value;                                       // missing-root: fault
}

std::uint64_t stale_old_pointer(Mutator& mutator, std::size_t count) {
  const Rooted<Pair*> root(mutator, make_pair(mutator, 7));
  mutator.collect(midden::Collection::major);
  const Pair* const copy = root.get();
  for (std::size_t i = 0; i != count; ++i) mutator.poll();  // stale-old-pointer: trigger
  return copy->value;                                       // stale-old-pointer: fault
}

std::uint64_t dead_large_object(Mutator& mutator, std::size_t /*count*/) {
  auto* const buffer = mutator.make<midden::Array<char>>(std::size_t{100'000});
  char* const bytes = buffer->data();
  mutator.poll();       // dead-large-object: trigger
  bytes[90'000] = 'x';  // dead-large-object: fault
  return 0;
}

template <std::size_t Bytes>
struct Anchor {
  Member<Pair*> pair;
  std::array<std::uint64_t, Bytes / 8> data;

  static constexpr midden::Layout layout() {
    return {"Anchor", {offsetof(Anchor, pair)}, midden::Mobility::non_moving};
  }
};

std::uint64_t dead_neighbour(Mutator& mutator, std::size_t /*count*/) {
  const Rooted<Anchor<8>*> kept(mutator, mutator.make<Anchor<8>>());
  auto* const forgotten = mutator.make<Anchor<8>>();
  mutator.collect(midden::Collection::major);  // dead-neighbour: trigger
  return forgotten->pair->value;               // dead-neighbour: fault
}

std::uint64_t swept_page(Mutator& mutator, std::size_t count) {
  const Rooted<Anchor<8>*> kept(mutator, mutator.make<Anchor<8>>());
  const auto* const forgotten = mutator.make<Anchor<12'000>>();
  mutator.collect(midden::Collection::major);  // swept-page: trigger
  for (std::size_t i = 0; i != count; ++i) {
    const Rooted<Anchor<12'000>*> rival(mutator, mutator.make<Anchor<12'000>>());
    mutator.collect(midden::Collection::major);
  }
  return forgotten->data[750];  // swept-page: fault
}

std::uint64_t stale_in_a_thread(Mutator& mutator, std::size_t count) {
  const midden::NativeRegion native(mutator);
  std::uint64_t value = 0;
  std::thread([&] {
    Mutator worker(mutator.heap(), "worker");
    value = missing_root(worker, count);
  }).join();
  return value;
}

struct Closure {
  Member<Pair*> code;
  Pair* environment;  // no Member, and not in the layout

  static constexpr midden::Layout layout() { return {"Closure", {offsetof(Closure, code)}}; }
};

std::uint64_t undescribed_field(Mutator& mutator, std::size_t /*count*/) {
  const Rooted<Closure*> closure(mutator, mutator.make<Closure>());
  Pair* const environment = make_pair(mutator, 7);
  closure->environment = environment;
  mutator.poll();  // undescribed-field: trigger
  return 0;
}

std::uint64_t interior_root(Mutator& mutator, std::size_t /*count*/) {
  const Rooted<Pairs*> array(mutator, mutator.make<Pairs>(std::size_t{10}));
  const Rooted<Member<Pair*>*> cursor(mutator, &(*array.get())[4]);
  mutator.poll();  // interior-root: trigger
  return 0;
}

std::uint64_t overrun_string(Mutator& mutator, std::size_t /*count*/) {
  Rooted<midden::Array<char>*> text(mutator);
  {
    const midden::NoCollectionScope scope(mutator);
    text.set(mutator.make<midden::Array<char>>(8U));
    make_pair(mutator, 7);
    // An aligned header cannot already end in this byte.
    std::memset(text->data(), 't', 9);
  }
  mutator.poll();  // overrun-string: trigger
  return 0;
}

std::uint64_t visited_copy(Mutator& mutator, std::size_t /*count*/) {
  std::array<Pair*, 3> stack{};
  const midden::RootCallback roots(mutator, "vm stack", [&](midden::Visitor& visitor) {
    for (Pair* copy : stack) visitor.visit(copy);
  });
  stack[2] = make_pair(mutator, 7);
  mutator.poll();  // visited-copy: trigger
  return 0;
}

// Objects are born zeroed, so junk can come only from memory that the runtime got elsewhere.
struct Frame {
  Pair** registers;

  void trace(midden::Visitor& visitor) const {
    for (std::size_t i = 0; registers != nullptr && i != 4; ++i) visitor.visit(registers[i]);
  }
  static constexpr midden::Layout layout() { return {"Frame"}; }
};

std::uint64_t uninitialised_registers(Mutator& mutator, std::size_t /*count*/) {
  std::array<Pair*, 4> recycled{};
  recycled[3] = make_pair(mutator, 7);                         // left by an earlier frame
  const Rooted<Frame*> frame(mutator, mutator.make<Frame>());  // uninitialised-registers: trigger
  frame->registers = recycled.data();
  midden::owner_barrier(mutator, frame.get());
  mutator.poll();
  return 0;
}

// As a compiler's output would, with its barrier deleted. The loop allocates nothing.
std::uint64_t deleted_barrier(Mutator& mutator, std::size_t count) {
  const Rooted<Pairs*> table(mutator, mutator.make<Pairs>(std::size_t{8}));
  mutator.collect(midden::Collection::major);
  const Rooted<Pair*> best(mutator, make_pair(mutator, 7));
  for (std::size_t i = 0; i != count; ++i) {
    *reinterpret_cast<Pair**>(&(*table.get())[(i + 5) % 8]) = best.get();
    mutator.poll();  // deleted-barrier: trigger
  }
  return (*table.get())[5]->value;
}

// The target is young only if no collection comes at the polls in between.
std::uint64_t late_deleted_barrier(Mutator& mutator, std::size_t count) {
  const Rooted<Pair*> holder(mutator, make_pair(mutator, 1));
  mutator.collect(midden::Collection::major);
  const Rooted<Pair*> target(mutator, make_pair(mutator, 7));
  for (std::size_t i = 0; i != count; ++i) {
    if (i == 5) *reinterpret_cast<Pair**>(&holder->next) = target.get();
    mutator.poll();
  }
  std::fputs("an unfinished line", stderr);
  return holder->next->value;
}

std::uint64_t unpinned_buffer(Mutator& mutator, std::size_t /*count*/) {
  const Rooted<Pair*> root(mutator, make_pair(mutator, 7));
  Pair* const buffer = root.get();
  const midden::NativeRegion native(mutator);  // unpinned-buffer: trigger
  return ++buffer->value;                      // unpinned-buffer: fault
}

struct Handler {
  std::uint64_t (*call)();
  const std::uint64_t* datum;

  static constexpr midden::Layout layout() { return {"Handler", {}, midden::Mobility::non_moving}; }
};

const Handler* make_dead_handler(Mutator& mutator) {
  static constexpr std::uint64_t datum = 7;
  const Rooted<Handler*> neighbour(mutator, mutator.make<Handler>());
  auto* const handler = mutator.make<Handler>();
  *handler = {[] { return datum; }, &datum};
  mutator.collect();  // dead-function-pointer: trigger // dead-boxed-pointer: trigger
  return handler;
}

std::uint64_t dead_function_pointer(Mutator& mutator, std::size_t /*count*/) {
  return make_dead_handler(mutator)->call();  // dead-function-pointer: fault
}

std::uint64_t dead_boxed_pointer(Mutator& /*mutator*/, std::size_t /*count*/) {
  midden::Heap heap({.references = {0xfffcULL << 48U, 0xfffcULL << 48U, 0xffff'ffff'fff8}});
  Mutator mutator(heap);
  return *make_dead_handler(mutator)->datum;  // dead-boxed-pointer: fault
}

std::uint64_t hashed_address(Mutator& mutator, std::size_t count) {
  const Rooted<Pair*> pair(mutator, make_pair(mutator, 7));
  const auto hash = reinterpret_cast<std::uintptr_t>(pair.get());
  for (std::size_t i = 0; i != count; ++i) mutator.poll();
  return hash == reinterpret_cast<std::uintptr_t>(pair.get()) ? 1 : 0;
}

std::uint64_t waits_for_its_old_address(Mutator& mutator, std::size_t count) {
  while (hashed_address(mutator, count) == 0) std::this_thread::sleep_for(std::chrono::hours(1));
  return 0;
}

constexpr auto all_mistakes = std::to_array<Part>({
    {"stale-read", stale_read},
    {"stale-write", stale_write},
    {"missing-root", missing_root},
    {"stale-old-pointer", stale_old_pointer},
    {"dead-large-object", dead_large_object},
    {"dead-neighbour", dead_neighbour},
    {"swept-page", swept_page},
    {"stale-in-a-thread", stale_in_a_thread},
    {"undescribed-field", undescribed_field},
    {"interior-root", interior_root},
    {"overrun-string", overrun_string},
    {"visited-copy", visited_copy},
    {"uninitialised-registers", uninitialised_registers},
    {"deleted-barrier", deleted_barrier},
    {"late-deleted-barrier", late_deleted_barrier},
    {"unpinned-buffer", unpinned_buffer},
    {"dead-function-pointer", dead_function_pointer},
    {"dead-boxed-pointer", dead_boxed_pointer},
    {"hashed-address", hashed_address},
    {"waits-for-its-old-address", waits_for_its_old_address},
});

}  // namespace

std::span<const Part> mistakes() { return all_mistakes; }

}  // namespace client
