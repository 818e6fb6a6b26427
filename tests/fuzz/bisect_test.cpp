// ci/bisect, on a scratch repository whose every commit builds the stand-in for the collector.

#include <fmt/core.h>

#include "tests/fuzz/fuzz_tool.h"
#include "tests/support/git.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

// Stands in for ci/build. It writes a midden-fuzz that has the flaw named in the commit's file
// `flaw`.
constexpr const char* build_script = R"(#!/bin/sh
flaw=$(cat flaw)
[ "$flaw" != broken ] || exit 1
mkdir -p build/bin
printf '#!/bin/sh\nFLAW=%s exec "%s" "$@"\n' "$flaw" "$STAND_IN" >build/bin/midden-fuzz
chmod +x build/bin/midden-fuzz
)";

class Bisect : public FuzzTool {
 protected:
  Bisect() {
    adopt_first_release_folder();
    for (const char* const script : {"bisect", "common.sh"})
      fs::copy_file(fs::path(MIDDEN_CI_DIR) / script, ci / script);
    write_atomically(ci / "build", build_script);
    fs::permissions(ci / "build", fs::perms::owner_all);
    git({"init"});
  }

  void git(const Arguments& arguments) const {
    const ProcessResult result = run_process(test::git_in(repository, arguments), patience);
    ASSERT_TRUE(result.status.succeeded()) << result.errors;
  }

  // Makes one commit for each flaw. Their subjects and tags are c0, c1 and so on.
  void commit(const Arguments& flaws) const {
    for (std::size_t i = 0; i != flaws.size(); ++i) {
      write_atomically(repository / "flaw", flaws[i]);
      git({"add", "."});
      git({"commit", "--allow-empty", "-m", fmt::format("c{}", i)});
      git({"tag", fmt::format("c{}", i)});
    }
  }

  ProcessResult bisect(Arguments commits) const {
    commits.insert(commits.begin(), finding);
    return run_process({.program = ci / "bisect",
                        .arguments = commits,
                        .environment = {"STAND_IN=" MIDDEN_FLAWED_DIR "/bin/midden-fuzz"}},
                       patience);
  }

  fs::path repository = scratch.path() / "repository";
  fs::path ci = created(repository / "ci");
  fs::path finding = out / "findings" / "lost-object-5901f4dc";
};

TEST_F(Bisect, NamesTheGuiltyCommitThoughLaterOnesMoveItsSchedule) {
  commit({"none", "none", "finding", "rare-schedule", "broken", "rare-schedule", "rare-schedule"});
  const ProcessResult result = bisect({"c0"});
  EXPECT_EQ(result.status.code, 0) << result.errors;
  EXPECT_TRUE(says(result.output, "is the first bad commit\n  c2\n"));
  EXPECT_EQ(read_file(repository / "flaw"), "rare-schedule");
  EXPECT_FALSE(exists(finding / "rechecked.scn"));
}

TEST_F(Bisect, TakesACommitThatMissesARequiredProbeForGood) {
  commit({"no-probe", "no-probe", "no-probe", "finding", "finding"});
  EXPECT_TRUE(says(bisect({"c0", "c4"}).output, "is the first bad commit\n  c3\n"));
}

TEST_F(Bisect, NamesNoCommitIfTheOneBeforeDoesNotBuild) {
  commit({"none", "broken", "finding"});
  const ProcessResult result = bisect({"c0"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_TRUE(result.output.starts_with("VACUOUS")) << result.output;
}

TEST_F(Bisect, RefusesEndsThatAreNotGoodAndBad) {
  commit({"finding", "finding", "none"});
  for (const auto& [ends, complaint] :
       std::vector<std::pair<Arguments, std::string>>{{{"c0", "c1"}, "does not pass at 'c0'"},
                                                      {{"c0", "c2"}, "does not fail at 'c2'"},
                                                      {{"c2", "c1"}, "does not come before"},
                                                      {{"c9"}, "no commit is called 'c9'"}}) {
    const ProcessResult result = bisect(ends);
    EXPECT_EQ(result.status.code, 2);
    EXPECT_TRUE(says(result.errors, complaint));
  }
}

}  // namespace
}  // namespace midden::fuzz
