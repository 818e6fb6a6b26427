#include "models/policy/number.h"

#include <gtest/gtest.h>

#include "policy/pacing.h"

namespace midden::models {
namespace {

bool is_exact(const Number& number) { return number.exact().simplify().is_true(); }

TEST(Number, IsExactUpToTheEdgesOf64Bits) {
  EXPECT_TRUE(is_exact(Number(UINT64_MAX - 1) + 1));
  EXPECT_FALSE(is_exact(Number(UINT64_MAX) + 1));
  EXPECT_TRUE(is_exact(Number(UINT64_MAX / 2) * 2));
  EXPECT_FALSE(is_exact(Number(UINT64_MAX / 2 + 1) * 2));
  EXPECT_TRUE(is_exact(Number(1) - 1));
  EXPECT_FALSE(is_exact(Number(1) - 2));
  EXPECT_TRUE(is_exact(Number(0) / 1));
  EXPECT_FALSE(is_exact(Number(1) / 0));
}

TEST(Number, RemembersAnOverflowThatLaterStepsHide) {
  const Number too_big = Number(UINT64_MAX) + 1;
  EXPECT_FALSE(is_exact(too_big / 2));
  EXPECT_FALSE(is_exact(min(too_big, 5)));
  EXPECT_TRUE((too_big >= 5).exact.simplify().is_false());
}

TEST(Number, GivesWhatTheMachineGives) {
  const policy::PacingRules<std::uint64_t> real{4096, 8192, 65536, 10'000, 37};
  const policy::PacingRules<Number> symbolic{4096, 8192, 65536, 10'000, 37};
  for (const std::uint64_t live : {0UL, 27'031UL, 999'999UL, 1UL << 47U}) {
    const Number budget = policy::old_growth_budget(symbolic, Number(live));
    EXPECT_EQ(budget.value().simplify().get_numeral_uint64(),
              policy::old_growth_budget(real, live));
  }
}

}  // namespace
}  // namespace midden::models
