// Helpers, on real threads. Whether one wakes in time is up to the OS, so a test that needs one
// collects until it has.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

constexpr std::size_t max_attempts = 2000;

Config with_helpers(std::size_t helpers) {
  Config config = small_config();
  config.heap_limit_bytes = 64 * mib;
  config.helpers = helpers;
  config.helper_wake_slots = 64;
  config.range_blocks = 4;
  return config;
}

// Lists that share their tails, so that threads meet.
Nodes* make_web(Mutator& mutator, std::size_t width) {
  const Rooted<Nodes*> web(mutator, mutator.make<Nodes>(width));
  for (std::size_t i = 0; i != width; ++i) {
    Node* const node = make_node(mutator, i);
    node->next.store(mutator, (*web.get())[i * 7 % (i + 1) / 2].get());
    (*web.get())[i].store(mutator, node);
    make_node(mutator, 0);
  }
  return web.get();
}

CycleStats collect_until_helped(Runtime& runtime, Collection kind) {
  for (std::size_t attempt = 0; attempt != max_attempts; ++attempt) {
    if (runtime.collect(kind).helpers != 0) break;
  }
  EXPECT_NE(runtime.last_cycle.helpers, 0U);
  return runtime.last_cycle;
}

// A line of each helper's /proc status.
std::vector<std::string> helpers_status(const std::string& key) {
  std::vector<std::string> lines;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.ends_with("midden-helper")) continue;
    while (std::getline(status, line) && !line.starts_with(key)) continue;
    lines.push_back(line.substr(key.size()));
  }
  return lines;
}

TEST(Helpers, AMajorLeavesTheSameObjectsWithAnyNumberOfThem) {
  std::set<std::vector<std::uint64_t>> outcomes;
  for (const std::size_t helpers : {0U, 1U, 2U, 3U, 8U}) {
    Runtime runtime(with_helpers(helpers));
    const Rooted<Nodes*> web(runtime.mutator, make_web(runtime.mutator, 20'000));
    for (std::size_t i = 0; i < 20'000; i += 3) (*web.get())[i].store(runtime.mutator, nullptr);
    const CycleStats cycle =
        helpers == 0 ? runtime.major() : collect_until_helped(runtime, Collection::major);
    EXPECT_LE(cycle.helpers, helpers);
    const std::size_t stack_bytes = runtime.heap.config().mark_stack_entries * 16;
    EXPECT_LE(cycle.scratch_bytes,
              (cycle.helpers + 1) * (stack_bytes + 4 * kib) + cycle.heap.used_block_bytes / 32);

    std::vector<std::uint64_t> outcome;
    walk_heap(runtime.mutator, [&](const ObjectInfo& info) {
      if (info.type != &type_of<Node>) return;
      const auto* const node = static_cast<const Node*>(info.object);
      outcome.push_back(node->value << 32U | (node->next.get() != nullptr ? node->next->value : 0));
    });
    std::ranges::sort(outcome);
    EXPECT_EQ(cycle.objects_survived, outcome.size() + 1);
    outcome.push_back(cycle.survived_bytes);
    outcomes.insert(outcome);
  }
  EXPECT_EQ(outcomes.size(), 1U);
}

TEST(Helpers, StartOnlyForABigCollectionAndEndWithTheHeap) {
  Config config = with_helpers(2);
  config.helper_wake_slots = 5000;
  {
    Runtime runtime(config);
    Rooted<Nodes*> web(runtime.mutator, make_web(runtime.mutator, 1000));
    EXPECT_GT(runtime.major().work.slots, 2000U);
    EXPECT_EQ(runtime.count(Probe::helper_joined) + runtime.count(Probe::helper_came_late), 0U);
    EXPECT_TRUE(helpers_status("State:").empty());

    web.set(make_web(runtime.mutator, 20'000));
    collect_until_helped(runtime, Collection::major);
    EXPECT_FALSE(helpers_status("State:").empty());
  }
  // A joined thread may linger in /proc for a moment.
  while (!helpers_status("State:").empty()) std::this_thread::yield();
}

TEST(Helpers, ShareAnArrayThatIsNotTheFirstRoot) {
  Config config = with_helpers(1);
  config.helper_wake_slots = 5000;
  Runtime runtime(config);
  const Persistent<Nodes*> first(runtime.mutator, make_web(runtime.mutator, 10));
  const Rooted<Nodes*> web(runtime.mutator, make_web(runtime.mutator, 20'000));
  const Persistent<Nodes*> last(runtime.mutator, make_web(runtime.mutator, 10));
  const std::uint64_t before = runtime.count(Probe::array_stolen);
  for (std::size_t attempt = 0; attempt != max_attempts; ++attempt) {
    runtime.major();
    if (runtime.count(Probe::array_stolen) != before) return;
  }
  FAIL() << "no part of the array was ever stolen";
}

TEST(Helpers, AreNotWokenForAList) {
  Config config = with_helpers(2);
  config.helper_wake_slots = 5000;
  Runtime runtime(config);
  const Rooted<Node*> list(runtime.mutator, make_list(runtime.mutator, 50'000));
  EXPECT_GT(runtime.major().work.slots, 50'000U);
  EXPECT_EQ(runtime.count(Probe::helper_joined) + runtime.count(Probe::helper_came_late), 0U);
}

TEST(Helpers, LeaveSignalsToTheEmbedder) {
  Runtime runtime(with_helpers(1));
  const Rooted<Nodes*> web(runtime.mutator, make_web(runtime.mutator, 20'000));
  collect_until_helped(runtime, Collection::major);
  const std::uint64_t blocked = std::stoull(helpers_status("SigBlk:").at(0), nullptr, 16);
  EXPECT_NE(blocked & (1U << (SIGINT - 1U)), 0U);
  EXPECT_EQ(blocked & (1U << (SIGSEGV - 1U)), 0U);

  sigset_t own;
  ASSERT_EQ(pthread_sigmask(SIG_SETMASK, nullptr, &own), 0);
  EXPECT_EQ(sigismember(&own, SIGINT), 0);
}

struct Watcher {
  Node* watched;
  std::set<std::thread::id>* callers;

  static constexpr Layout layout() { return {"Watcher"}; }
  void trace(Visitor& visitor) {
    callers->insert(std::this_thread::get_id());
    visitor.visit(watched);
  }
};

TEST(Helpers, RunNoCallbackOfTheEmbedders) {
  constexpr std::size_t count = 5000;
  std::set<std::thread::id> callers;
  Runtime runtime(with_helpers(3));
  Mutator& mutator = runtime.mutator;
  const Rooted<Array<Member<Watcher*>>*> all(mutator, mutator.make<Array<Member<Watcher*>>>(count));
  for (std::size_t i = 0; i != count; ++i) {
    const Rooted<Node*> node(mutator, runtime.node(i));
    auto* const watcher = mutator.make<Watcher>();
    *watcher = {node.get(), &callers};
    (*all.get())[i].store(mutator, watcher);
  }
  collect_until_helped(runtime, Collection::compacting);
  EXPECT_NE(runtime.count(Probe::callback_deferred), 0U);
  EXPECT_EQ(callers, std::set{std::this_thread::get_id()});
  for (std::size_t i = 0; i != count; ++i) ASSERT_EQ((*all.get())[i]->watched->value, i);
}

// The sanitisers' own locks do not survive such a fork.
#if !defined(MIDDEN_CHECKED) && !defined(MIDDEN_TSAN)
TEST(Helpers, TheChildOfAForkGetsItsOwn) {
  auto runtime = std::make_unique<Runtime>(with_helpers(2));
  const Persistent<Nodes*> web(runtime->mutator, make_web(runtime->mutator, 20'000));
  collect_until_helped(*runtime, Collection::major);
  for (const bool collects : {false, true}) {
    const pid_t child = fork();
    if (child == 0) {
      if (collects) collect_until_helped(*runtime, Collection::major);
      runtime.reset();
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }
}
#endif

}  // namespace
}  // namespace midden::test
