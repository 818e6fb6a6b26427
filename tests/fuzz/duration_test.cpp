#include "support/duration.h"

#include <gtest/gtest.h>

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;

TEST(Duration, ReadsUnitsSumsAndBareSeconds) {
  EXPECT_EQ(parse_duration("90"), 90s);
  EXPECT_EQ(parse_duration("8h"), 8h);
  EXPECT_EQ(parse_duration("1d2h3m4s"), 26h + 3min + 4s);
}

TEST(Duration, RefusesAllElse) {
  for (const char* text : {"", "0", "0m", "-5s", "h", "1h30", "1.5h", "10ms", "8 h", "366d",
                           "4294967295d", "99999999999999999999"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Duration, ReadsFractionsAtAFinerResolution) {
  for (const char* text : {"1500ms", "1.5", "1.5s", "1.5 S", "1s500ms", "0.025m"}) {
    EXPECT_EQ(parse_duration(text, 1ms), 1500ms) << text;
  }
  for (const char* text : {"", "0", "0.1ms", "nan", "inf", "-1s", "2s-1s", "1s5", "5x", "soon"}) {
    EXPECT_EQ(parse_duration(text, 1ms), std::nullopt) << text;
  }
}

TEST(Duration, PrintsOnlyTheUnitsThatItNeeds) {
  EXPECT_EQ(print_duration(0s), "0s");
  EXPECT_EQ(print_duration(1h + 5s), "1h5s");
}

}  // namespace
}  // namespace midden::fuzz
