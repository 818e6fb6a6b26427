#include "support/junit.h"

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

TEST(JUnitXml, CountsAVacuousCaseAsAnError) {
  const std::string xml = print_junit(
      {"suite",
       {{"seed", "7"}},
       {{"a"}, {"b", Verdict::fail, "lost", "how"}, {"c", Verdict::vacuous, "idle", "why"}}});
  EXPECT_TRUE(says(xml, R"(<testsuite name="suite" tests="3" failures="1" errors="1">)"));
  EXPECT_TRUE(says(xml, R"(<property name="seed" value="7"/>)"));
  EXPECT_TRUE(says(xml, R"(<testcase classname="suite" name="a"/>)"));
  EXPECT_TRUE(says(xml, R"(<failure type="fail" message="lost">how</failure>)"));
  EXPECT_TRUE(says(xml, R"(<error type="vacuous" message="idle">why</error>)"));
}

TEST(JUnitXml, KeepsAnyBytesAsText) {
  const auto as_name = [](const std::string& text) { return print_junit({text}); };
  EXPECT_TRUE(says(as_name("<a b=\"&\">]]>é😀"), "\"&lt;a b=&quot;&amp;&quot;&gt;]]&gt;é😀\""));
  // A NUL, an escape, a lone byte, an overlong form, a surrogate, U+FFFF and a truncated sequence.
  using namespace std::string_literals;
  EXPECT_TRUE(says(as_name("\0|\x1b|\xe9|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xe2\x82"s),
                   "\"�|�|�|��|���|���|��\""));
}

class JUnitFlag : public ShellTest {
 protected:
  // Runs the command, which must end with this status, and gives its XML.
  std::string xml_of(const std::string& command, int status) const {
    EXPECT_TRUE(exits_with(shell(command + " --junit results/junit.xml"), status));
    return read_file(path("results/junit.xml"));
  }
};

TEST_F(JUnitFlag, GivesProveACaseForEachVerdict) {
  const std::string prove = "midden-prove --only conformance ";
  EXPECT_TRUE(says(xml_of(prove + "sound.scn", 0), R"(tests="1" failures="0" errors="0")"));
  EXPECT_TRUE(says(xml_of("head -2 sound.scn >idle.scn; " + prove + "idle.scn", 3),
                   R"(<error type="vacuous" message="no object moved">)"));
  EXPECT_TRUE(says(xml_of("MIDDEN_SABOTAGE=stale-read " + prove + "sound.scn", 1), "<failure "));
}

TEST_F(JUnitFlag, GivesACampaignACaseForEachLaneOrFinding) {
  const std::string lane = R"(<testcase classname="midden-fuzz" name="midgc">)";
  const std::string briefly = " --target midgc --jobs 1 --scenarios 20 --seed 1";
  EXPECT_TRUE(says(xml_of("midden-fuzz run --out sound" + briefly, 0), lane));
  EXPECT_TRUE(says(xml_of("midden-fuzz resume sound" + briefly, 0), R"(failures="0" errors="0")"));

  const std::string merged = xml_of(
      R"(cp -r "$ci/../tests/fuzz/fixtures/version-1" old; midden-fuzz merge sound old --out both)",
      1);
  EXPECT_TRUE(says(merged, R"(<failure type="fail" message="lost-object minor">FAIL lost-object)"));
  EXPECT_FALSE(says(merged, lane));
  EXPECT_TRUE(says(xml_of("rm sound/runs/*; midden-fuzz report sound", 3), R"(errors="1")"));
}

TEST_F(JUnitFlag, GivesReplayACaseForEachScenario) {
  const std::string xml = xml_of(
      "cp sound.scn $'<\\xff>.scn'; head -2 sound.scn >idle.scn\n"
      "midden-repro replay *.scn",
      3);
  EXPECT_TRUE(says(xml, R"(name="&lt;�&gt;.scn")"));
  EXPECT_TRUE(says(xml, R"(<error type="vacuous" message="VACUOUS idle.scn)"));
  EXPECT_TRUE(says(xml_of("MIDDEN_SABOTAGE=stale-read midden-repro replay sound.scn", 1),
                   R"(<failure type="fail" message="FAIL )"));
}

TEST_F(JUnitFlag, GivesRecheckACaseForEachFinding) {
  const std::string recheck = "midden-fuzz recheck old --schedules 2";
  EXPECT_TRUE(says(xml_of(R"(cp -r "$ci/../tests/fuzz/fixtures/version-1" old; )" + recheck, 3),
                   R"(<error type="vacuous" message="vacuous">vacuous lost-object minor)"));
  EXPECT_TRUE(says(xml_of("cp sound.scn old/findings/*/minimized.scn; " + recheck, 0),
                   R"(name="lost-object-5901f4dc")"));
  EXPECT_TRUE(says(xml_of("rm -r old/findings old/runs/*; " + recheck, 3), R"(errors="1")"));
}

TEST_F(JUnitFlag, LeavesNoEarlierPassBehindARunWithoutAVerdict) {
  EXPECT_NE(xml_of("midden-prove --only conformance sound.scn", 0), "");
  EXPECT_EQ(xml_of("midden-prove --only conformance absent.scn", 2), "");
}

TEST_F(JUnitFlag, RefusesAFileThatItCannotOrMustNotWrite) {
  const std::string prove = "midden-prove --only conformance sound.scn --junit ";
  EXPECT_TRUE(refuses(shell(prove + "sound.scn"), "holds something other than a report"));
  EXPECT_TRUE(says(read_file(path("sound.scn")), "alloc"));
  EXPECT_TRUE(refuses(shell(prove + "sound.scn/junit.xml"), "Not a directory"));
  EXPECT_TRUE(refuses(shell(prove + "."), "Is a directory"));
  EXPECT_TRUE(refuses(shell(prove + "/dev/full"), "No space left"));
}

}  // namespace
}  // namespace midden::test
