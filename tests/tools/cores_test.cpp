#include "support/cores.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

namespace midden::inline support {
namespace {

TEST(UsableCores, FollowTheAffinityMask) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1U);
  }).join();
}

}  // namespace
}  // namespace midden::inline support
