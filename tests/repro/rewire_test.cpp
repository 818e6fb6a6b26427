#include "repro/minimize/rewire.h"

#include <set>

#include "repro/scenario/text.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

std::set<std::string> rewirings_of(const std::string& body) {
  std::set<std::string> texts;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    texts.insert(print_scenario(rewired(scenario_of(body), seed)));
  }
  return texts;
}

std::string text_of(const std::string& body) { return print_scenario(scenario_of(body)); }

TEST(Rewire, TriesAStepOnEveryObjectAndLeavesTheAllocations) {
  const std::string objects = "alloc r0 pair\nalloc pin1 array 2\n";
  EXPECT_EQ(
      rewirings_of(objects + "store r0 1 pin1"),
      (std::set{text_of(objects + "store r0 1 r0"), text_of(objects + "store r0 1 pin1"),
                text_of(objects + "store pin1 1 r0"), text_of(objects + "store pin1 1 pin1")}));
}

TEST(Rewire, GivesAThreadNoRootThatOnlyAnotherNames) {
  const std::string body = "thread\nalloc r0 pair\nstore r0 0 r0\nthread\ndrop handle2";
  EXPECT_EQ(rewirings_of(body), std::set{text_of(body)});
}

}  // namespace
}  // namespace midden::repro
