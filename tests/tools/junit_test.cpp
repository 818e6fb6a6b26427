#include "support/junit.h"

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

using support::TestResult;

TEST(JUnitXml, CountsAVacuousCaseAsAnError) {
  const std::string xml = support::print_junit(
      {"suite",
       {{"seed", "7"}},
       {{"a"}, {"b", TestResult::fail, "lost", "how"}, {"c", TestResult::vacuous, "idle", "why"}}});
  EXPECT_TRUE(says(xml, R"(<testsuite name="suite" tests="3" failures="1" errors="1">)"));
  EXPECT_TRUE(says(xml, R"(<property name="seed" value="7"/>)"));
  EXPECT_TRUE(says(xml, R"(<testcase classname="suite" name="a"/>)"));
  EXPECT_TRUE(says(xml, R"(<failure type="fail" message="lost">how</failure>)"));
  EXPECT_TRUE(says(xml, R"(<error type="vacuous" message="idle">why</error>)"));
}

TEST(JUnitXml, KeepsAnyBytesAsText) {
  const auto as_name = [](const std::string& text) { return support::print_junit({text}); };
  EXPECT_TRUE(says(as_name("<a b=\"&\">]]>é😀"), "\"&lt;a b=&quot;&amp;&quot;&gt;]]&gt;é😀\""));
  // A NUL, an escape, a lone byte, an overlong form, a surrogate, U+FFFF and a truncated sequence.
  using namespace std::string_literals;
  EXPECT_TRUE(says(as_name("\0|\x1b|\xe9|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xe2\x82"s),
                   "\"�|�|�|��|���|���|��\""));
}

}  // namespace
}  // namespace midden::test
