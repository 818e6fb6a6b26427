// Whole campaigns, on a stand-in for the collector that fails on demand (flawed_runner.cpp).

#include "fuzz/campaign/campaign.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "fuzz/campaign/summary_text.h"
#include "repro/launch/launcher.h"
#include "repro/scenario/scenario_file.h"
#include "tests/fuzz/scratch_folder.h"

namespace midden::fuzz {
namespace {

using repro::Verdict;

class Campaign : public testing::Test {
 protected:
  Summary run_with(const char* flaw) {
    ::setenv("MIDDEN_TEST_FLAW", flaw, /*replace=*/1);
    return run_campaign(plan, Folder(scratch.path(), plan.seed));
  }

  std::string signature_on_replay(const std::filesystem::path& path) const {
    const repro::Run run =
        repro::Launcher(plan.libexec_dir).launch(repro::load_scenario(path).text);
    return run.outcome.finding.value_or(repro::Finding{}).signature;
  }

  ScratchFolder scratch;
  Plan plan{.targets = {Target::midgc},
            .time = std::nullopt,
            .scenarios = 2000,
            .stop_at_first = true,
            .seed = 1,
            .libexec_dir = MIDDEN_FLAWED_DIR};
};

TEST_F(Campaign, CountsEveryScenarioOfEveryJobOnce) {
  plan.jobs = 3;
  const Summary summary = run_with("none");
  EXPECT_EQ(summary.verdict(), Verdict::pass);
  EXPECT_EQ(summary.total().scenarios, 2000);
  EXPECT_EQ(summary.total().probes[Probe::minor], 2000);
}

TEST_F(Campaign, IsVacuousIfNothingMoves) {
  const Summary summary = run_with("nothing-moves");
  EXPECT_EQ(summary.verdict(), Verdict::vacuous);
  EXPECT_NE(describe_summary(summary).find("VACUOUS: midgc moved no object"), std::string::npos);
}

TEST_F(Campaign, StoresAFindingThatReplaysAsFoundAndMinimised) {
  const Summary summary = run_with("finding");
  EXPECT_EQ(summary.verdict(), Verdict::fail);
  ASSERT_EQ(summary.bugs.size(), 1);
  const Bug& bug = summary.bugs[0];
  EXPECT_TRUE(bug.confirmed);
  EXPECT_EQ(bug.minimized_steps, 2);
  EXPECT_EQ(signature_on_replay(bug.folder.original()), "lost-object minor");
  EXPECT_EQ(signature_on_replay(bug.folder.minimized()), "lost-object minor");
  EXPECT_TRUE(read_if_present(bug.folder.log()).value_or("").starts_with("FAIL lost-object"));

  const std::string record = read_if_present(bug.folder.record()).value_or("");
  EXPECT_NE(record.find(R"("minimized":"findings/lost-object-)"), std::string::npos) << record;
}

TEST_F(Campaign, GoesOnAfterFindingsAndGroupsThemBySignature) {
  plan.stop_at_first = false;
  plan.scenarios = 400;
  const Summary summary = run_with("two-findings");
  ASSERT_EQ(summary.bugs.size(), 2);
  EXPECT_NE(summary.bugs[0].folder.path, summary.bugs[1].folder.path);
  EXPECT_GT(summary.bugs[0].count + summary.bugs[1].count, 2);
  EXPECT_EQ(summary.total().scenarios, 400);
}

TEST_F(Campaign, MinimisesACrashAndKeepsTheCountsFromBeforeIt) {
  const Summary summary = run_with("crash");
  ASSERT_EQ(summary.bugs.size(), 1);
  EXPECT_EQ(summary.bugs[0].minimized_steps, 2);
  EXPECT_EQ(summary.total().exercise.minors + 1, summary.total().scenarios);
}

TEST_F(Campaign, FailsOnAFindingThatDoesNotReplay) {
  const Summary summary = run_with("flaky");
  ASSERT_EQ(summary.bugs.size(), 1);
  EXPECT_FALSE(summary.bugs[0].confirmed);
  EXPECT_EQ(summary.bugs[0].finding.signature, "lost-object minor");
  EXPECT_TRUE(exists(summary.bugs[0].folder.original()));
}

TEST_F(Campaign, FailsOnAWorkerThatDiesWithoutAWord) {
  const Summary summary = run_with("killed");
  ASSERT_EQ(summary.bugs.size(), 1);
  EXPECT_NE(describe_summary(summary).find("left no input"), std::string::npos);
}

TEST_F(Campaign, ThrowsIfATargetIsMissing) {
  plan.targets = {Target::lifecycle};
  EXPECT_THROW(run_with("none"), std::runtime_error);
}

}  // namespace
}  // namespace midden::fuzz
