// Tests ci/nightly and ci/acceptance on the stand-in for the collector. ci/setup and ci/build are
// replaced by scripts that do nothing.

#include <csignal>

#include "fuzz/folder/records.h"
#include "tests/fuzz/fuzz_tool.h"
#include "tests/support/git.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

class Nightly : public FuzzTool {
 protected:
  Nightly() {
    give_flaw("none");
    for (const char* const script : {"nightly", "acceptance", "common.sh"}) {
      fs::copy_file(fs::path(MIDDEN_CI_DIR) / script, ci / script);
    }
    for (const char* const script : {"setup", "build"}) {
      write_atomically(ci / script, "#!/bin/sh\n");
      fs::permissions(ci / script, fs::perms::owner_all);
    }
  }

  Command nightly(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--out", out, "--jobs", "1", "midgc"});
    return {.program = ci / "nightly",
            .arguments = arguments,
            .environment = {"FLAW=" + flaw, "MIDDEN_BUILD_DIR=" + build.string()}};
  }

  ProcessResult run_nightly(const Arguments& arguments) const {
    return run_process(nightly(arguments), patience);
  }

  ProcessResult accept_lanes() const {
    Command command = nightly({});
    command.program = ci / "acceptance";
    command.arguments = {"lanes", "--lanes", out, "--out", scratch.path() / "table"};
    return run_process(command, patience);
  }

  // Commits a new version of gc/ in the scratch folder, and tags the commit with `name`.
  void commit_collector(const std::string& name) const {
    write_atomically(created(scratch.path() / "gc" / "src") / "name", name);
    for (const Arguments& arguments :
         std::vector<Arguments>{{"init"}, {"add", "gc"}, {"commit", "-m", name}, {"tag", name}}) {
      const Command git = test::git_in(scratch.path(), arguments);
      ASSERT_TRUE(run_process(git, patience).status.succeeded());
    }
  }

  Summary lane() const {
    const Folder folder(out / "midgc");
    return exists(folder.manifest()) ? load_summary(folder) : Summary{};
  }

  fs::path ci = created(scratch.path() / "ci");
};

TEST_F(Nightly, RefusesAFolderThatIsFinished) {
  ASSERT_TRUE(run_nightly({"--time", "1s"}).status.succeeded());
  const ProcessResult again = run_nightly({"--time", "1s"});
  EXPECT_EQ(again.status.code, 2);
  EXPECT_TRUE(says(again.errors, "is finished"));
}

TEST_F(Nightly, StartsFromTheCorpusOfTheNightBefore) {
  ASSERT_TRUE(run_nightly({"--time", "1s"}).status.succeeded());
  const fs::path kept = scratch.path() / "campaigns" / "corpus" / "midgc" / "corpus" / "midgc";
  ASSERT_TRUE(is_directory(kept));
  write_atomically(kept / "mine.scn", "midden-scenario 1\nalloc r0 pair\nminor\n");

  remove_all(out);
  ASSERT_TRUE(run_nightly({"--time", "1s"}).status.succeeded());
  EXPECT_TRUE(exists(out / "all" / "corpus" / "midgc" / "mine.scn"));
  EXPECT_TRUE(exists(kept / "mine.scn"));
  EXPECT_EQ(lane().runs.size(), 1U);
  EXPECT_TRUE(says(read_file(out / "all" / "junit.xml"), R"(tests="1" failures="0" errors="0")"));
}

TEST_F(Nightly, AShortLaneOrAMissingOneIsNotAccepted) {
  ASSERT_TRUE(run_nightly({"--time", "1s"}).status.succeeded());
  const ProcessResult result = accept_lanes();
  EXPECT_EQ(result.status.code, 1);
  EXPECT_TRUE(says(result.output, "VACUOUS  midgc lane              0m of 2h30m"));
  EXPECT_TRUE(says(result.output, "FAIL     tsan lane               no result"));
  EXPECT_TRUE(says(result.output, "VACUOUS  objective               not run"));
}

TEST_F(Nightly, ALaneIsAcceptedOnlyIfEveryRunWasOfThisCollector) {
  commit_collector("earlier");
  commit_collector("current");
  const auto add_long_run = [&] {
    const Arguments flags{"run", "--target=midgc", "--scenarios=10", "--out", out / "midgc"};
    ASSERT_TRUE(tool(flags).status.succeeded());
    for (const fs::path& record : fs::directory_iterator(out / "midgc" / "runs")) {
      nlohmann::json targets = json_in(record).at("targets");
      targets.at(0)["cpu_seconds"] = 3000;
      edit_json(record, {{"seconds", 4500},
                         {"targets", targets},
                         {"commit", "current"},
                         {"uncommitted", nullptr}});
    }
  };
  add_long_run();
  const fs::path first = *fs::directory_iterator(out / "midgc" / "runs");
  add_long_run();
  edit_json(first, {{"started", "2000-01-01T00:00:00Z"}});
  EXPECT_TRUE(says(accept_lanes().output,
                   "PASS     midgc lane              150m of 2h30m, with 100m of CPU"));

  edit_json(first, {{"commit", "earlier"}});
  EXPECT_TRUE(says(accept_lanes().output, "VACUOUS  midgc lane              150m of 2h30m"));
  edit_json(first, {{"commit", "current"}, {"uncommitted", "sources/0.patch"}});
  EXPECT_TRUE(says(accept_lanes().output, "VACUOUS  midgc lane              150m of 2h30m"));
}

TEST_F(Nightly, AMergeReportsTheLanesThatItHasAndFailsIfOneIsAbsent) {
  ASSERT_TRUE(
      tool({"run", "--target=midgc", "--scenarios=10", "--out", out / "midgc"}).status.succeeded());
  const ProcessResult result = run_nightly({"--merge", "tsan"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "absent or unfinished: tsan"));
  EXPECT_TRUE(exists(out / "all" / "report.html"));
  EXPECT_TRUE(run_nightly({"--merge"}).status.succeeded());
}

TEST_F(Nightly, SurvivesAHangupAndTakesItsCampaignWithItWhenKilled) {
  Process script(nightly({"--time", "8h"}));
  wait_until(script, [&] { return lane().total().scenarios > 0; });
  ::kill(-script.id(), SIGHUP);
  const std::uint64_t at_hangup = lane().total().scenarios;
  wait_until(script, [&] { return lane().total().scenarios > at_hangup; });

  // Do not wait for the script here. That would kill its whole process group, campaign included.
  script.send(SIGKILL);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (lane().state == State::running && std::chrono::steady_clock::now() < deadline) {
    ::usleep(10'000);
  }
  EXPECT_EQ(lane().state, State::interrupted);
  EXPECT_TRUE(says(run_nightly({"--merge"}).errors, "absent or unfinished: midgc"));
}

}  // namespace
}  // namespace midden::fuzz
