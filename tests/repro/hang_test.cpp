// What is a hang, and what is only a frozen or slow machine.

#include <csignal>
#include <thread>

#include "repro/launch/hang_judge.h"
#include "repro/launch/launcher.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

ProcessResult run_shell(const char* script, const OutputSink& sink = {}) {
  return run_process({.program = "sh", .arguments = {"-c", script}}, 300ms, sink);
}

TEST(Hang, ASpinAndADeadlockBothUseUpTheTimeLimit) {
  EXPECT_TRUE(run_shell("while :; do :; done").timed_out);
  EXPECT_TRUE(run_shell("exec sleep 600").timed_out);
  EXPECT_TRUE(run_shell("(while :; do :; done) & wait").timed_out);
}

TEST(Hang, TimeInWhichAChildOrItsChildIsStoppedDoesNotCount) {
  for (const char* const script :
       {"echo $$; kill -STOP $$", "sh -c 'echo $$; kill -STOP $$'; exit $?"}) {
    std::string id;
    int polls = 0;
    const ProcessResult result = run_shell(script, [&](std::string_view part) {
      id += part;
      if (!id.empty() && ++polls > 15) kill(std::stoi(id), SIGCONT);
    });
    EXPECT_FALSE(result.timed_out) << script;
    EXPECT_TRUE(result.status.succeeded()) << script;
  }
}

TEST(Hang, TimeInWhichTheWatcherIsFrozenHardlyCounts) {
  AwakeTime time(1ms);
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(time.read(), 1ms);
}

// When the judge first calls it a hang, if the run makes progress up to a point.
milliseconds end_of(const std::string& body, milliseconds last_progress) {
  const std::string text = with_version(body);
  HangJudge judge(text, 1s);
  milliseconds now{};
  for (; !judge.has_hung(now); now += 100ms) {
    if (now <= last_progress) judge.note_progress();
  }
  return now;
}

TEST(Hang, ProgressExcusesOnlyARunWhoseEstimateIsHigh) {
  const std::string big = "repeat 1000\nstall\nend\n";
  EXPECT_EQ(end_of(big, 0s), 1s);
  EXPECT_EQ(end_of(big, 20s), 21s);
  EXPECT_LT(end_of(big, 24h), 2min);
  EXPECT_EQ(end_of("minor\n", 24h), 1s);
}

TEST(Hang, EachRunOfASeriesHasTheWholeLimit) {
  const std::string text = with_version("minor\n");
  HangJudge judge(text, 1s);
  for (milliseconds now{}; now < 10s; now += 900ms) {
    EXPECT_FALSE(judge.has_hung(now));
    judge.note_end_of_run();
  }
}

TEST(Hang, ASoundScenarioThatOutlastsTheLimitPasses) {
  const repro::Run run =
      Launcher(std::filesystem::path(MIDDEN_REPRO).parent_path() / "../libexec/midden")
          .launch(scenario_of("repeat 800\nstall\nend\nminor\n"),
                  {.flavour = Flavour::release, .time_limit = 1s});
  EXPECT_EQ(run.signature(), "");
}

}  // namespace
}  // namespace midden::repro
