// Opening and joining folders, whichever release wrote them.

#include "fuzz/folder/bug.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class OldFolder : public FuzzTool {
 protected:
  OldFolder() { adopt_first_release_folder(); }

  fs::path run_record() const { return entries_of(out / "runs").at(0); }

  void edit_run(const json& changes) const { edit_json(run_record(), changes); }
};

TEST_F(OldFolder, ReportsAllThatItsOwnRecordSays) {
  const json stored = json_in(run_record()).flatten();
  const json reported = json_from({"report", out}).flatten();
  for (const auto& [key, value] : stored.items()) {
    const bool is_path = value.is_string() && value.get<std::string>().starts_with("findings/");
    if (key.ends_with("collections_per_core_second")) continue;  // it follows from rounded seconds
    EXPECT_EQ(reported.at(key), is_path ? json(out / value.get<std::string>()) : value) << key;
  }
  EXPECT_TRUE(says(read_file(out / "report.html"), "data:image/svg+xml"));
}

TEST_F(OldFolder, IsResumedWithItsCountsAndItsFinding) {
  give_flaw("finding");
  const json summary = json_from({"resume", out, "--scenarios", "100", "--seed", "1"});
  EXPECT_EQ(summary["scenarios"], 160);
  ASSERT_EQ(summary["findings"].size(), 1);
  EXPECT_GT(summary["findings"][0]["count"], 8);
  EXPECT_EQ(summary["findings"][0]["original_steps"], 63);
}

TEST_F(OldFolder, ReadsTheSameWithAByteOrderMarkAndWindowsLineEnds) {
  const json clean = json_from({"report", out});
  for (const fs::path& file : {out / "campaign.json", run_record()}) {
    write_atomically(file, "\xef\xbb\xbf" + json_in(file).dump() + "\r\n");
  }
  EXPECT_EQ(json_from({"report", out}), clean);
}

TEST_F(OldFolder, PassesOverProbesAndLanesThatItDoesNotKnow) {
  const json clean = json_from({"report", out});
  json record = json_in(run_record());
  record["targets"][0]["probes"]["of_the_future"] = 7;
  record["targets"][0]["probes"].erase("major");
  record["targets"].push_back({{"name", "quantum"}});
  write_atomically(run_record(), record.dump());
  EXPECT_EQ(json_from({"report", out}), clean);
}

TEST_F(OldFolder, EveryCommandNamesWhatIsWrongWithAFolder) {
  const auto expect_refusal = [&](const std::string& cause) {
    const fs::path merged = scratch.path() / "merged";
    for (const Arguments& arguments : std::vector<Arguments>{
             {"report", out}, {"recheck", out}, {"resume", out}, {"merge", out, "--out", merged}}) {
      const ProcessResult result = tool(arguments);
      EXPECT_EQ(result.status.code, 2) << arguments[0];
      EXPECT_TRUE(says(result.errors, cause));
    }
    EXPECT_FALSE(exists(merged));
  };
  remove_all(out / "findings");
  write_atomically(run_record(), "{\"targets\":");
  expect_refusal(run_record().string() + " is damaged");
  write_atomically(out / "campaign.json", R"({"format":"midden-campaign","format_version":2})");
  expect_refusal("has format version 2");
  remove(out / "campaign.json");
  expect_refusal("is not a campaign's folder");
}

TEST_F(OldFolder, MergesWithANewOneAndOnlyOnce) {
  const fs::path old = std::exchange(out, scratch.path() / "new");
  give_flaw("two-bugs");
  const json fresh = json_from(run({"--scenarios", "200"}));
  const auto count_of_shared_bug = [](const json& summary) {
    for (const json& finding : summary["findings"]) {
      if (finding["signature"] == "lost-object minor") return finding["count"].get<int>();
    }
    return 0;
  };

  const fs::path merged = scratch.path() / "merged";
  const json whole = json_from({"merge", old, out, "--out", merged});
  EXPECT_EQ(whole["scenarios"], 260);
  EXPECT_EQ(whole["findings"].size(), 2);
  EXPECT_EQ(count_of_shared_bug(whole), 8 + count_of_shared_bug(fresh));
  for (const fs::path& part : {old, out}) {
    for (const fs::path& input : entries_of(part / "corpus" / "midgc")) {
      EXPECT_EQ(read_if_present(merged / "corpus" / "midgc" / input.filename()),
                read_if_present(input));
    }
  }
  EXPECT_EQ(json_from({"merge", out, old, merged, "--out", merged}), whole);
}

TEST_F(OldFolder, AResumeWithNothingLeftAsksForATimeAndTouchesNothing) {
  give_flaw("none");
  edit_run({{"state", "interrupted"}});
  created(out / "build");
  const std::vector<fs::path> before = entries_of(out);
  const ProcessResult result = tool({"resume", out});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "nothing is left"));
  EXPECT_TRUE(says(result.errors, "--time"));
  EXPECT_EQ(entries_of(out), before);
  EXPECT_EQ(entries_of(out / "runs").size(), 1);

  EXPECT_TRUE(says(tool({"report", out}).output, "resume '" + out.string() + "' --time 1h"));
  EXPECT_EQ(json_from({"resume", out, "--time", "1s"})["state"], "finished");
}

TEST_F(OldFolder, StillFailsWhenItsFindingsAreLost) {
  remove_all(out / "findings");
  const json summary = json_from({"report", out});
  EXPECT_EQ(summary["verdict"], "fail");
  EXPECT_EQ(summary["findings"][0]["signature"], "lost-object minor");
  EXPECT_EQ(summary["findings"][0]["replay"], nullptr);
  EXPECT_EQ(json_from({"merge", out, "--out", scratch.path() / "merged"})["verdict"], "fail");

  give_flaw("finding");
  const json resumed = json_from({"resume", out, "--scenarios", "100", "--seed", "1"});
  EXPECT_EQ(resumed["findings"][0]["minimized_steps"], 2);
}

TEST_F(OldFolder, AMergeNamesAnUnfinishedPartUntilThatIsFinished) {
  give_flaw("none");
  edit_run({{"state", "running"}});
  fs::rename(run_record(), out / "runs" / "20000101-000000-1.json");
  const fs::path killed = std::exchange(out, scratch.path() / "later");
  json_from(run({"--scenarios", "10"}));

  const fs::path merged = scratch.path() / "merged";
  EXPECT_EQ(json_from({"merge", killed, out, "--out", merged})["state"], "interrupted");
  EXPECT_TRUE(says(tool({"report", merged}).output, "the part out did not finish"));
  EXPECT_EQ(json_from({"merge", merged, "--out", scratch.path() / "again"})["unfinished_parts"],
            json::array({"out"}));

  json_from({"resume", killed, "--scenarios", "10"});
  EXPECT_EQ(json_from({"merge", killed, "--out", merged})["state"], "finished");
}

TEST_F(OldFolder, AMergeKeepsRunsAndFailuresThatShareAName) {
  const fs::path first = std::exchange(out, scratch.path() / "second");
  adopt_first_release_folder();
  json targets = json_in(run_record())["targets"];
  targets[0]["name"] = "lifecycle";
  edit_run({{"targets", targets}});
  for (const fs::path& part : {first, out}) {
    write_atomically(created(part / "unexamined" / "midgc.7") / "log.txt", part.string());
  }

  const fs::path merged = scratch.path() / "merged";
  const json whole = json_from({"merge", first, out, "--out", merged});
  EXPECT_EQ(whole["scenarios"], 120);
  EXPECT_EQ(whole["unexamined"], 2);
  EXPECT_EQ(json_from({"merge", out, first, "--out", merged}), whole);
}

Case case_that_shrinks(const char* signature, const char* shrinks_to, std::size_t steps) {
  Case found{.confirmed = true, .minimized_steps = steps, .shrinks_to = shrinks_to};
  found.finding.signature = signature;
  return found;
}

TEST(Grouping, TakesOldHoldersForAlikeButNotAYoungOne) {
  const std::vector<Bug> bugs =
      group_into_bugs(std::vector{case_that_shrinks("lost-object minor slot large old", "", 1),
                                  case_that_shrinks("lost-object minor slot large young", "", 1),
                                  case_that_shrinks("lost-object minor slot non-moving", "", 1)});
  ASSERT_EQ(bugs.size(), 2);
  EXPECT_EQ(bugs[1].primary().signature(), "lost-object minor slot large young");
}

TEST(Grouping, FollowsChainsAndLoopsAndShowsTheShortestCase) {
  const std::vector<Bug> bugs = group_into_bugs(
      std::vector{case_that_shrinks("a", "b", 9), case_that_shrinks("b", "c", 3),
                  case_that_shrinks("c", "b", 5), case_that_shrinks("x", "unseen", 2),
                  case_that_shrinks("y", "unseen", 1), case_that_shrinks("z", "", 1)});
  ASSERT_EQ(bugs.size(), 3);
  EXPECT_EQ(bugs[0].primary().signature(), "b");
  EXPECT_EQ(bugs[0].variants().size(), 2);
  EXPECT_EQ(bugs[1].primary().signature(), "y");
  EXPECT_TRUE(bugs[2].variants().empty());
}

}  // namespace
}  // namespace midden::fuzz
