// Helpers end when they have had no work for a while, and start again when there is some.

#include <gtest/gtest.h>

#include <chrono>

#include "thread_support.h"

namespace midden::test {
namespace {

TEST(IdleHelpers, EndAndStartAgain) {
  Config config = small_config();
  config.helpers = 2;
  config.helper_wake_slots = 100;
  Runtime runtime(config);
  const Rooted<Nodes*> table(runtime.mutator, runtime.mutator.make<Nodes>(20'000));
  for (std::size_t i = 0; i != table->size(); ++i) {
    Node* const node = runtime.node(i);
    (*table.get())[i].store(runtime.mutator, node);
  }
  for (int round = 0; round != 2; ++round) {
    while (runtime.major().helpers == 0) continue;
    const std::uint64_t before = runtime.count(Probe::idle_helpers_ended);
    const auto has_ended = [&] { return runtime.count(Probe::idle_helpers_ended) != before; };
    for (int naps = 0; naps != 500 && !has_ended(); ++naps) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    ASSERT_TRUE(has_ended());
  }
}

}  // namespace
}  // namespace midden::test
