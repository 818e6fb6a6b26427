// Native code reads the objects that its thread has pinned, whenever it likes.

#include <fmt/format.h>

#include "repro/launch/launcher.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

std::filesystem::path runners() {
  return std::filesystem::path(MIDDEN_REPRO).parent_path() / "../libexec/midden";
}

TEST(NativeRead, ComesInTheMiddleOfAPause) {
  Launcher launcher(runners());
  std::uint64_t reads = 0;
  for (int seed = 1; seed <= 20 && reads == 0; ++seed) {
    const repro::Run run = launcher.launch(
        scenario_of(fmt::format("schedule seed={} change-period=4\n"
                                "thread\nalloc pin0 pair\nenter-native\nsignal 0\nyield\npoll\n"
                                "thread\nawait 0\nminor\n",
                                seed)),
        {});
    ASSERT_EQ(run.outcome.verdict(), Verdict::pass);
    reads += run.outcome.exercise.pins_read_in_pauses;
  }
  EXPECT_GT(reads, 0U);
}

// In the release flavour, where ASan does not see the read first.
TEST(NativeRead, SeesThatALentObjectWasMoved) {
  const auto finding_with = [](std::string_view root) {
    Launcher launcher(runners(), {.environment = {"MIDDEN_SABOTAGE=unpinned-loan"}});
    const Scenario scenario = scenario_of(fmt::format(
        "thread\nalloc {} pair\nsignal 0\nawait 1\nthread\nawait 0\nminor\nsignal 1\n", root));
    return launcher.launch(scenario, {.flavour = Flavour::release}).outcome.finding;
  };
  EXPECT_FALSE(finding_with("pin0"));
  EXPECT_EQ(finding_with("r0").value_or(Finding{}).invariant, "disturbed-pin");
}

}  // namespace
}  // namespace midden::repro
