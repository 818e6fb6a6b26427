// run_finalizers inside a finalizer leaves the queue to the outer call.

#include <gtest/gtest.h>

#include <stdexcept>

#include "support.h"

namespace midden::test {
namespace {

void queue_finalizers(Runtime& runtime, Finalizer finalizer, std::size_t count) {
  for (std::size_t i = 0; i != count; ++i) {
    ASSERT_TRUE(add_finalizer(runtime.mutator, runtime.node(i), finalizer, nullptr));
  }
  runtime.major();
}

void drain_again(Mutator& mutator, Handle<void*> /*object*/, void* /*data*/) {
  EXPECT_EQ(run_finalizers(mutator), 0U);
  // The end of one nested call must not let the next one in.
  EXPECT_EQ(run_finalizers(mutator), 0U);
}

TEST(NestedFinalizers, RunOneAfterAnother) {
  Runtime runtime;
  queue_finalizers(runtime, drain_again, 5);
  EXPECT_EQ(run_finalizers(runtime.mutator), 5U);
}

TEST(NestedFinalizers, StillDoAfterOneHasThrown) {
  Runtime runtime;
  queue_finalizers(
      runtime, [](Mutator&, Handle<void*>, void*) { throw std::runtime_error("script"); }, 1);
  EXPECT_THROW(run_finalizers(runtime.mutator), std::runtime_error);
  queue_finalizers(runtime, drain_again, 5);
  EXPECT_EQ(run_finalizers(runtime.mutator), 5U);
}

}  // namespace
}  // namespace midden::test
