#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using fake::Mishap;

class MinimizeCommand : public ToolTest {
 protected:
  static std::string padded(Mishap mishap) {
    return "heap tenuring-age=5\nrequire id_race\nalloc r3 array 70\nminor\npoll\nminor\n" +
           step_for(mishap) + "walk\nthread\ntree r0 9\n";
  }

  // weak_cleared fires too, and is no probe to require. A mishap strikes inside a major.
  static std::string minimal(Mishap mishap, const std::string& signature,
                             const std::string& required = "major minor") {
    return "# Failed with: " + signature + "\n" +
           with_version("require " + required + "\nminor\n" + step_for(mishap));
  }
};

TEST_F(MinimizeCommand, WritesASmallFileBesideItsInput) {
  write_scenario("case.scn", padded(Mishap::lost_object));
  const ToolResult result = fake_repro({"minimize", "case.scn"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(says(result.out, "from 7 steps to 2"));
  EXPECT_TRUE(says(result.out, "FAIL lost-object  (case.min.scn:5, major #2)"));
  EXPECT_EQ(read_file("case.min.scn"), minimal(Mishap::lost_object, "lost-object major"));
  EXPECT_EQ(read_file("case.scn"), with_version(padded(Mishap::lost_object)));
  EXPECT_EQ(fake_repro({"replay", "case.min.scn"}).status, 1);
}

TEST_F(MinimizeCommand, KeepsToTheFirstSignature) {
  write_scenario("case.scn",
                 "minor\n" + step_for(Mishap::failed_check) + step_for(Mishap::use_after_free));
  EXPECT_EQ(fake_repro({"minimize", "case.scn", "--release", "-o", "out.scn"}).status, 0);
  EXPECT_TRUE(
      says(read_file("out.scn"), "require major minor\nminor\n" + step_for(Mishap::failed_check)));
}

TEST_F(MinimizeCommand, MinimisesALeak) {
  write_scenario("case.scn", padded(Mishap::leak));
  EXPECT_EQ(fake_repro({"minimize", "case.scn"}).status, 0);
  EXPECT_EQ(read_file("case.min.scn"),
            minimal(Mishap::leak, "leak in fake::leak < fake::bring_about", "minor"));
}

TEST_F(MinimizeCommand, MinimisesAHang) {
  write_scenario("case.scn", padded(Mishap::hang));
  EXPECT_EQ(fake_repro({"minimize", "case.scn", "--release", "--timeout", "2s"}).status, 0);
  EXPECT_EQ(read_file("case.min.scn"), minimal(Mishap::hang, "hang"));
}

TEST_F(MinimizeCommand, MinimisesARaceAndReportsInJson) {
  write_scenario("case.scn", padded(Mishap::race));
  const ToolResult result = fake_repro({"minimize", "case.scn", "--real-threads", "--json"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.out.starts_with(R"({"verdict":"pass","flavour":"tsan","file":"case.scn",)"
                                     R"("out":"case.min.scn","steps_before":7,"steps_after":2,)"))
      << result.out;
  EXPECT_TRUE(says(result.out, R"("midden-repro replay case.min.scn --real-threads"}})"));
}

TEST_F(MinimizeCommand, IsVacuousIfTheScenarioDoesNotFail) {
  write_scenario("case.scn", "minor\n");
  const ToolResult result = repro({"minimize", "case.scn"});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(says(result.out, "nothing to minimise"));
  EXPECT_FALSE(std::filesystem::exists("case.min.scn"));
}

TEST_F(MinimizeCommand, RefusesToOverwriteItsInputOrToLoseItsResult) {
  write_scenario("case.scn", padded(Mishap::lost_object));
  std::filesystem::create_symlink("case.scn", "link.scn");
  for (const char* out : {"./case.scn", "link.scn", "missing/out.scn", "."}) {
    const ToolResult result = fake_repro({"minimize", "case.scn", "-o", out});
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(result.err.starts_with(out)) << result.err;
  }
  EXPECT_EQ(read_file("case.scn"), with_version(padded(Mishap::lost_object)));
}

}  // namespace
}  // namespace midden::repro
