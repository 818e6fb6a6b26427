// Parts that keep Midden's rules.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "tests/instruments/client/client.h"

namespace client {
namespace {

std::uint64_t push_loop(Mutator& mutator, std::size_t count) {
  Rooted<Pairs*> stack(mutator, mutator.make<Pairs>(std::size_t{1}));
  for (std::size_t size = 0; size != count; ++size) {
    if (size == stack->size()) {
      auto* const grown = mutator.make<Pairs>(2 * size);
      copy_members(mutator, grown->data(), stack->data(), size);
      stack.set(grown);
    }
    Pair* const pair = make_pair(mutator, size);
    (*stack.get())[size].store(mutator, pair);
  }
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i != count; ++i) sum += (*stack.get())[i]->value;
  return sum;
}

std::uint64_t churn_loop(Mutator& mutator, std::size_t count) {
  Rooted<Pair*> latest(mutator, make_pair(mutator, 0));
  for (std::size_t i = 0; i != count; ++i) latest.set(make_pair(mutator, latest->value + 1));
  return latest->value;
}

std::uint64_t retaining_loop(Mutator& mutator, std::size_t count) {
  Rooted<Pair*> list(mutator);
  for (std::size_t i = 0; i != count; ++i) {
    Pair* const pair = make_pair(mutator, i);
    pair->next.store(mutator, list.get());
    list.set(pair);
  }
  std::uint64_t sum = 0;
  for (const Pair* pair = list.get(); pair != nullptr; pair = pair->next.get()) sum += pair->value;
  return sum;
}

std::uint64_t compute_loop(Mutator& mutator, std::size_t count) {
  const Rooted<Pair*> total(mutator, make_pair(mutator, 0));
  for (std::size_t i = 0; i != count; ++i) {
    total->value += i;
    mutator.poll();
  }
  return total->value;
}

std::uint64_t loop_without_polls(Mutator& /*mutator*/, std::size_t count) { return count; }

std::uint64_t loop_in_a_scope(Mutator& mutator, std::size_t count) {
  const midden::NoCollectionScope scope(mutator);
  return compute_loop(mutator, count);
}

struct Spinner {
  Spinner(Mutator& mutator, std::size_t count) noexcept {
    for (std::size_t i = 0; i != count; ++i) mutator.poll();
  }
  static constexpr midden::Layout layout() { return {"Spinner", {}, midden::Mobility::non_moving}; }
};

std::uint64_t loop_in_a_constructor(Mutator& mutator, std::size_t count) {
  return mutator.make<Spinner>(mutator, count) != nullptr ? count : 0;
}

std::uint64_t loop_with_nothing_live(Mutator& mutator, std::size_t count) {
  for (std::size_t i = 0; i != count; ++i) mutator.poll();
  return count;
}

std::uint64_t exit_with_heap_alive(Mutator& mutator, std::size_t count) {
  std::atexit([] { std::puts("exit handler"); });
  compute_loop(mutator, count);
  std::exit(0);
}

std::uint64_t two_heaps(Mutator& mutator, std::size_t count) {
  midden::Heap other;
  Mutator visitor(other);
  return compute_loop(mutator, count) + compute_loop(visitor, count);
}

std::uint64_t trace_under_two_names(Mutator& mutator, std::size_t count) {
  compute_loop(mutator, count);
  const std::string alias = "/." + std::string(std::getenv("MIDDEN_TRACE"));
  setenv("MIDDEN_TRACE", alias.c_str(), 1);
  midden::Heap other;
  Mutator visitor(other);
  return compute_loop(visitor, count);
}

// Parent and child go on with the same heap, at the same time.
std::uint64_t fork_midway(Mutator& mutator, std::size_t count) {
  compute_loop(mutator, count);
  const pid_t child = fork();
  const std::uint64_t total = compute_loop(mutator, count);
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  return total;
}

// The next program has the same process ID.
std::uint64_t exec_midway(Mutator& mutator, std::size_t count) {
  compute_loop(mutator, count);
  execl("/proc/self/exe", "client", "compute-loop", std::to_string(count).c_str(), nullptr);
  std::abort();
}

std::uint64_t sum_of_input(Mutator& mutator, std::size_t /*count*/) {
  std::uint64_t sum = 0;
  for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) {
    sum += compute_loop(mutator, static_cast<std::size_t>(byte));
  }
  if (sum == 0) std::exit(9);
  return sum;
}

std::uint64_t process_id(Mutator& mutator, std::size_t count) {
  compute_loop(mutator, count);
  return static_cast<std::uint64_t>(getpid());
}

void* guard_page() { return mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

std::uint64_t wild_write(Mutator& mutator, std::size_t count) {
  *static_cast<volatile std::uint64_t*>(guard_page()) = compute_loop(mutator, count);
  return 0;
}

// A runtime that handles faults of its own, from before it makes an instrumented heap.
std::uint64_t own_fault_handler(Mutator& /*mutator*/, std::size_t count) {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
  };
  sigaction(SIGSEGV, &action, nullptr);
  midden::Heap heap({.instruments = {.zeal = 1, .protect_fromspace = true}});
  Mutator mutator(heap);
  return wild_write(mutator, count) + wild_write(mutator, count) + 42;
}

std::uint64_t kib_in_status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) continue;
  std::uint64_t kib = 0;
  status >> kib;
  return kib;
}

void print_footprint() {
  std::ifstream maps("/proc/self/maps");
  std::uint64_t mappings = 0;
  for (std::string line; std::getline(maps, line);) ++mappings;
  std::printf("%lu %lu %lu\n", kib_in_status("VmRSS:"), kib_in_status("VmPTE:"), mappings);
}

// Prints RSS and page tables in KiB, and mappings: after a tenth of the loop, and at its end.
std::uint64_t footprint(Mutator& mutator, std::size_t count) {
  churn_loop(mutator, count / 10);
  print_footprint();
  const std::uint64_t rest = churn_loop(mutator, count - count / 10);
  print_footprint();
  return rest;
}

// Frees every other one of `count` large objects, each of which would need a mapping of its own.
std::uint64_t alternate_blocks(Mutator& mutator, std::size_t count) {
  using Bytes = midden::Array<char>;
  const Rooted<midden::Array<Member<Bytes*>>*> all(
      mutator, mutator.make<midden::Array<Member<Bytes*>>>(count));
  for (std::size_t i = 0; i != count; ++i) {
    auto* const bytes = mutator.make<Bytes>(std::size_t{20'000});
    (*all.get())[i].store(mutator, bytes);
  }
  for (std::size_t i = 0; i < count; i += 2) (*all.get())[i].store(mutator, nullptr);
  mutator.collect(midden::Collection::major);
  print_footprint();
  return count;
}

constexpr auto all_sound_parts = std::to_array<Part>({
    {"push-loop", push_loop},
    {"churn-loop", churn_loop},
    {"retaining-loop", retaining_loop},
    {"compute-loop", compute_loop},
    {"loop-without-polls", loop_without_polls},
    {"loop-in-a-scope", loop_in_a_scope},
    {"loop-in-a-constructor", loop_in_a_constructor},
    {"loop-with-nothing-live", loop_with_nothing_live},
    {"exit-with-heap-alive", exit_with_heap_alive},
    {"two-heaps", two_heaps},
    {"trace-under-two-names", trace_under_two_names},
    {"fork-midway", fork_midway},
    {"exec-midway", exec_midway},
    {"sum-of-input", sum_of_input},
    {"process-id", process_id},
    {"wild-write", wild_write},
    {"own-fault-handler", own_fault_handler},
    {"footprint", footprint},
    {"alternate-blocks", alternate_blocks},
});

}  // namespace

std::span<const Part> sound_parts() { return all_sound_parts; }

}  // namespace client
