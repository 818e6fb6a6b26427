// Proof that the promises of footprint, release and work can be broken, and kept.

#include "repro/oracle/promises/ledger.h"

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

constexpr std::uint64_t mib = 1U << 20U;

// An imagined program and collector, with a pause for each MiB allocated.
class Course {
 public:
  Course& live(std::uint64_t live_mib) {
    ledger.note_live(live_mib * mib, ++moment_);
    return *this;
  }
  Course& run(std::uint64_t allocated_mib, std::uint64_t resident_mib,
              std::uint64_t work_per_word = 1) {
    for (std::uint64_t i = 0; i != allocated_mib; ++i) {
      ledger.advance(mib);
      ledger.note_work(work_per_word * mib / 8);
      ledger.note_resident(resident_mib * mib);
    }
    return *this;
  }
  Course& idle(std::uint64_t resident_mib) {
    ledger.note_idle(++moment_);
    ledger.note_resident(resident_mib * mib);
    return *this;
  }

  Ledger ledger{{.live_percent = 250,
                 .slack_bytes = 16 * mib,
                 .release_factor = 16,
                 .work_factor = 16,
                 .least_cycle_bytes = mib}};

 private:
  std::uint64_t moment_ = 0;
};

std::string broken_by(const std::function<void(Course&)>& act) {
  Course course;
  try {
    act(course);
  } catch (const Violation& violation) {
    return std::string(info_of(violation.promise).name);
  }
  return "none";
}

TEST(Ledger, HoldsASteadyStateToItsFootprint) {
  EXPECT_EQ(broken_by([](Course& c) { c.live(10).run(1000, 41); }), "none");
  EXPECT_EQ(broken_by([](Course& c) { c.live(10).run(1000, 42); }), "footprint");
}

TEST(Ledger, LetsAGrowingHeapOvershoot) {
  EXPECT_EQ(broken_by([](Course& c) { c.live(10).run(20, 60).run(1000, 30); }), "none");
}

TEST(Ledger, WantsDroppedDataGoneAfterSixteenFootprints) {
  const auto lingering_for = [](std::uint64_t allocated_mib) {
    return broken_by(
        [=](Course& c) { c.live(50).run(10, 100).live(0).run(allocated_mib, 100).run(10, 16); });
  };
  EXPECT_EQ(lingering_for(1599), "none");
  EXPECT_EQ(lingering_for(1600), "release");
}

TEST(Ledger, WantsDroppedDataGoneOnceTheProgramIsIdle) {
  EXPECT_EQ(broken_by([](Course& c) { c.live(50).run(10, 100).live(0).idle(16); }), "none");
  EXPECT_EQ(broken_by([](Course& c) { c.live(50).run(10, 100).live(0).idle(17); }), "release");
}

TEST(Ledger, AQuietPhaseDoesNotPayForOneThatThrashes) {
  EXPECT_EQ(broken_by([](Course& c) { c.live(10).run(5000, 20, 16); }), "none");
  EXPECT_EQ(broken_by([](Course& c) { c.live(10).run(5000, 20, 0).run(100, 20, 32); }), "work");
}

TEST(Ledger, CountsAPromiseAsTriedOnlyIfItCouldHaveBeenBroken) {
  Course course;
  const Exercise& trials = course.ledger.trials();
  course.live(1).run(10, 5);
  EXPECT_EQ(trials.footprint_trials + trials.release_trials + trials.work_trials, 0);
  course.run(100, 5);
  EXPECT_EQ(trials.footprint_trials, 1);
  course.live(50).run(500, 100);
  EXPECT_EQ(trials.work_trials, 1);
  EXPECT_EQ(trials.release_trials, 0);
  course.live(0).idle(5);
  EXPECT_EQ(trials.release_trials, 1);
}

TEST(Ledger, ItsHistoryStaysShortAndKeepsItsPeaks) {
  Course course;
  course.live(10).run(100, 20).run(1, 40).run(100'000, 20);
  const std::vector<MemorySample>& history = course.ledger.history();
  EXPECT_LE(history.size(), 200);
  EXPECT_EQ(std::ranges::max(history, {}, &MemorySample::resident_bytes).resident_bytes, 40 * mib);
}

}  // namespace
}  // namespace midden::repro
