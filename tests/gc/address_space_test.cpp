// What a heap costs its process in addresses, writable mappings and pages.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <string>

#include "thread_support.h"

namespace midden::test {
namespace {

// `field` is a line of /proc/self/status, such as "VmRSS:".
std::size_t process_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::size_t kibibytes = 0;
  for (std::string word; status >> word && word != field;) {
  }
  EXPECT_TRUE(status >> kibibytes) << field;
  return kibibytes * kib;
}

// Leaks in a default heap, in a child process that may grow by only `bytes`.
int status_of_leak_under(int resource, const std::string& field, std::size_t bytes) {
  return status_in_child([&] {
    const rlimit limit{process_bytes(field) + bytes, process_bytes(field) + bytes};
    ASSERT_EQ(setrlimit(resource, &limit), 0);
    Runtime runtime({.helpers = 0, .read_environment = false});
    Mutator& mutator = runtime.mutator;
    const Rooted<Array<Member<Bytes*>>*> all(mutator,
                                             mutator.make<Array<Member<Bytes*>>>(bytes / 4000));
    std::size_t count = 0;
    while (auto* const item = mutator.make<Bytes>(8000)) (*all.get())[count++].store(mutator, item);
    EXPECT_GT(count * 8000, bytes / 4);
    EXPECT_GT(count * 8000, runtime.heap.limit() / 100 * 85);
    EXPECT_EQ(runtime.count(Probe::page_mapping_failed), 0U);
  });
}

TEST(DefaultHeap, FitsUnderALimitOnAddresses) {
  EXPECT_EQ(status_of_leak_under(RLIMIT_AS, "VmSize:", 256 * mib), 0);
}

TEST(DefaultHeap, FitsUnderALimitOnData) {
  // The heap takes its share of the whole limit, including what earlier tests have used.
  const std::size_t bytes = std::max(256 * mib, 8 * process_bytes("VmData:"));
  EXPECT_EQ(status_of_leak_under(RLIMIT_DATA, "VmData:", bytes), 0);
}

TEST(DefaultHeap, GivesItsFreePagesBackToALimitOnData) {
  const std::size_t bytes = process_bytes("VmData:") + 256 * mib;
  const auto scatter = [&] {
    const rlimit limit{bytes, bytes};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
    Runtime runtime({.heap_limit_bytes = 192 * mib, .helpers = 0, .read_environment = false});
    Mutator& mutator = runtime.mutator;
    constexpr std::size_t count = 180 * mib / (20 * kib);
    const Rooted<Array<Member<Bytes*>>*> all(mutator, mutator.make<Array<Member<Bytes*>>>(count));
    for (std::size_t i = 0; i != count; ++i) {
      auto* const item = mutator.make<Bytes>(20000);
      (*all.get())[i].store(mutator, item);
    }
    for (std::size_t i = 0; i < count; i += 2) (*all.get())[i].store(mutator, nullptr);
    EXPECT_NE(mutator.make<Bytes>(72 * mib), nullptr);
  };
  EXPECT_EQ(status_in_child(scatter), 0);
}

TEST(DefaultHeap, ReservesSpareAddressesForAHugeLimit) {
  Heap heap({.heap_limit_bytes = 64 * gib, .read_environment = false});
  EXPECT_TRUE(heap.set_limit(1024 * gib));
}

// The heap does not know of this limit, so the OS refuses its requests. Each size makes a different
// request the first to fail, whether for the heap's pages or for one of its side tables.
TEST(DefaultHeap, GivesNullWhicheverRequestTheOsRefuses) {
  const auto leak = [](std::size_t bytes) {
    Runtime runtime({.helpers = 0, .read_environment = false});
    Mutator& mutator = runtime.mutator;
    const Rooted<Array<Member<Bytes*>>*> all(mutator, mutator.make<Array<Member<Bytes*>>>(4096));
    const rlimit limit{process_bytes("VmData:") + bytes, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
    std::size_t count = 0;
    for (int refusals = 0; refusals != 2;) {
      auto* const item = mutator.make<Bytes>(64 * kib);
      item != nullptr ? (*all.get())[count++].store(mutator, item) : void(++refusals);
    }
    EXPECT_GT(runtime.count(Probe::page_mapping_failed), 0U);
    EXPECT_GT(count * 64 * kib, bytes / 2);
  };
  for (std::size_t bytes = 29 * mib; bytes != 35 * mib; bytes += 256 * kib)
    EXPECT_EQ(status_in_child([&] { leak(bytes); }), 0) << bytes;
}

TEST(DefaultHeap, TakesItsLimitFromTheMachine) {
  const Heap heap({.read_environment = false});
  const auto memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
  EXPECT_GT(heap.limit(), 0U);
  EXPECT_LE(heap.limit(), memory_bytes / 4 * 3);
  EXPECT_EQ(heap.config().heap_limit_bytes, heap.limit());
}

// A core dump holds the writable mappings.
TEST(DefaultHeap, MakesLittleWritableUntilItGrows) {
  const std::size_t before = process_bytes("VmData:");
  Runtime runtime({.helpers = 0, .read_environment = false});
  const Rooted<Node*> kept(runtime.mutator, runtime.node(1));
  runtime.major();
  EXPECT_LT(process_bytes("VmData:") - before, 64 * mib);
}

TEST(DefaultHeap, IsOneOfThousandsAtLittleCost) {
  const std::size_t before = process_bytes("VmRSS:");
  std::deque<Heap> heaps;
  for (int i = 0; i != 1000; ++i) {
    Mutator mutator(heaps.emplace_back(Config{.read_environment = false}));
    ASSERT_NE(make_node(mutator, 1), nullptr);
  }
  EXPECT_LT(process_bytes("VmRSS:") - before, heaps.size() * 128 * kib);
}

}  // namespace
}  // namespace midden::test
