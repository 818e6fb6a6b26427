// The steps that fork, cancel a thread, or end one.

#include "repro/launch/launcher.h"
#include "repro/scenario/limits.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

Outcome outcome_in(Flavour flavour, std::string_view body, std::string_view sabotage = "none") {
  Launcher launcher(std::filesystem::path(MIDDEN_REPRO).parent_path() / "../libexec/midden",
                    {.environment = {"MIDDEN_SABOTAGE=" + std::string(sabotage)}});
  return launcher.launch(scenario_of(body), {.flavour = flavour}).outcome;
}

// Only the child collects after the store.
constexpr std::string_view store_then_fork =
    "alloc r0 array 4\nmajor\nalloc r1 pair\nstore r0 0 r1\ndrop r1\nfork\n";

TEST(RealFork, HasTheShadowHeapJudgeTheChild) {
  for (const Flavour flavour : {Flavour::release, Flavour::tsan}) {
    const Outcome sound = outcome_in(flavour, store_then_fork);
    EXPECT_EQ(sound.verdict(), Verdict::pass);
    EXPECT_EQ(sound.exercise.forks, 1U);
    EXPECT_EQ(sound.exercise.cycles_in_children, 3U);
    EXPECT_EQ(sound.exercise.collections(), 1U);

    const Finding finding =
        outcome_in(flavour, store_then_fork, "skipped-barrier").finding.value_or(Finding{});
    EXPECT_EQ(finding.invariant, "lost-object");
    EXPECT_TRUE(finding.signature.ends_with(" in child")) << finding.signature;
    EXPECT_EQ(finding.step, (StepIndex{0, 5}));
  }
}

TEST(RealFork, ComparesTheGraphWhereThereIsNoShadowHeap) {
  const std::string soak = "soak scale=64\n" + std::string(store_then_fork);
  EXPECT_FALSE(outcome_in(Flavour::release, soak).finding);
  const Outcome broken = outcome_in(Flavour::release, soak, "skipped-barrier");
  EXPECT_EQ(broken.finding.value_or(Finding{}).signature, "changed-graph in child");
}

TEST(RealFork, HappensOnlySoOftenInARun) {
  const Outcome outcome = outcome_in(Flavour::release, "minor\nrepeat 100k\nfork\n");
  EXPECT_EQ(outcome.verdict(), Verdict::pass);
  EXPECT_GT(outcome.exercise.forks, 1U);
  EXPECT_LE(outcome.exercise.forks, max_children);
}

TEST(ThreadEnding, MeansTheSameAsDetachingInEveryFlavour) {
  const auto with = [](const std::string& ending) {
    return "repeat 2\nrepeat 3\nalloc r0 pair\nalloc handle0 pair\nminor\n" + ending +
           "\nmajor\nend\nend\n";
  };
  const Outcome detached = outcome_in(Flavour::checked, with("detach"));
  for (const Flavour flavour : {Flavour::checked, Flavour::release, Flavour::tsan}) {
    for (const char* const ending : {"exit-thread", "cancel-thread 0\ntest-cancel"}) {
      const Outcome outcome = outcome_in(flavour, with(ending));
      EXPECT_EQ(outcome.verdict(), Verdict::pass);
      EXPECT_EQ(outcome.digest, detached.digest);
      EXPECT_EQ(outcome.probes[Probe::thread_ended_attached], runs_on_fibers(flavour) ? 0U : 6U);
    }
  }
}

TEST(Cancellation, IsPendingUntilTheThreadTestsForIt) {
  const Outcome outcome = outcome_in(Flavour::release,
                                     "test-cancel\nminor\ncancel-thread 0\nminor\nstall\nfork\n"
                                     "exit-thread\nmajor\ntest-cancel\nminor\ntest-cancel\n");
  EXPECT_EQ(outcome.verdict(), Verdict::pass);
  EXPECT_EQ(outcome.exercise.cycles_while_cancelled, 2U);
  EXPECT_EQ(outcome.exercise.cancellations, 1U);
}

}  // namespace
}  // namespace midden::repro
