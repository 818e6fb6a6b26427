// Roots are moved and destroyed while another thread destroys their heap.

#include <gtest/gtest.h>

#include <latch>
#include <list>
#include <memory>
#include <vector>

#include "thread_support.h"

namespace midden::test {
namespace {

TEST(Teardown, MayRaceWithTheOwnersOfItsRoots) {
  for (int round = 0; round != 100; ++round) {
    auto runtime = std::make_unique<Runtime>();
    std::vector<Persistent<Node*>> handles(200);
    std::list<RootCallback> callbacks;
    for (Persistent<Node*>& handle : handles) {
      handle.set(runtime->mutator, runtime->node(1));
      callbacks.emplace_back(runtime->mutator, "none", [](Visitor& /*visitor*/) {});
    }
    std::latch start(2);
    std::thread owner([&] {
      start.arrive_and_wait();
      for (; handles.size() > 1; callbacks.pop_back()) handles.erase(handles.begin());
    });
    start.arrive_and_wait();
    runtime.reset();
    // The next heap may be given what the last one's roots are still waiting for.
    Runtime next;
    const Persistent<Node*> kept(next.mutator, next.node(2));
    owner.join();

    ASSERT_EQ(handles[0].get(), nullptr);
    ASSERT_EQ(next.major().objects_survived, 1U);
  }
}

}  // namespace
}  // namespace midden::test
