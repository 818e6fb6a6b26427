// Proof that the promises of limit, room and no thrashing can be broken, and kept.

#include "repro/oracle/promises/limit_ledger.h"

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "repro/oracle/violation.h"

namespace midden::repro::limits {
namespace {

constexpr std::uint64_t mib = 1U << 20U;
constexpr LimitBounds bounds{.limit_bytes = 100 * mib,
                             .most_held_bytes = 118 * mib,
                             .room_percent = 85,
                             .comfortable_percent = 80,
                             .interval_divisor = 5};

std::string broken_by(const std::function<void(LimitLedger&)>& act) {
  LimitLedger ledger(bounds);
  try {
    act(ledger);
  } catch (const Violation& violation) {
    return std::string(info_of(violation.promise).name);
  }
  return "none";
}

std::function<void(LimitLedger&)> majors(int count, std::uint64_t live_mib,
                                         std::uint64_t interval_bytes) {
  return [=](LimitLedger& ledger) {
    for (int i = 0; i != count; ++i) {
      ledger.advance(interval_bytes);
      ledger.note_major(live_mib * mib);
    }
  };
}

TEST(LimitLedger, BoundsWhatTheHeapHolds) {
  EXPECT_EQ(broken_by([](LimitLedger& ledger) { ledger.note_held(118 * mib); }), "none");
  EXPECT_EQ(broken_by([](LimitLedger& ledger) { ledger.note_held(119 * mib); }), "limit");
}

TEST(LimitLedger, AllowsARefusalOnlyNearTheLimit) {
  EXPECT_EQ(broken_by([](LimitLedger& ledger) { ledger.note_refusal(mib, 85 * mib); }), "none");
  EXPECT_EQ(broken_by([](LimitLedger& ledger) { ledger.note_refusal(80 * mib, 6 * mib); }), "none");
  EXPECT_EQ(broken_by([](LimitLedger& ledger) { ledger.note_refusal(mib, 84 * mib); }), "room");
}

TEST(LimitLedger, WantsAFifthOfTheRoomBetweenMajors) {
  EXPECT_EQ(broken_by(majors(1000, 75, 6 * mib)), "none");
  EXPECT_EQ(broken_by(majors(1000, 75, 4 * mib)), "no-thrashing");
}

TEST(LimitLedger, AllowsABurstOfMajors) {
  EXPECT_EQ(broken_by(majors(30, 75, 0)), "none");
  EXPECT_EQ(broken_by(majors(40, 75, 0)), "no-thrashing");
}

TEST(LimitLedger, BoundsTheMajorsOfANearlyFullHeapToo) {
  EXPECT_EQ(broken_by(majors(1000, 95, mib)), "none");
  EXPECT_EQ(broken_by(majors(1000, 95, mib / 8)), "no-thrashing");
}

TEST(LimitLedger, CountsOnlyWhatCouldHaveBroken) {
  LimitLedger ledger(bounds);
  ledger.note_held(80 * mib);
  majors(1000, 40, 20 * mib)(ledger);
  majors(10, 75, 6 * mib)(ledger);
  const Exercise& trials = ledger.trials();
  EXPECT_EQ(trials.limit_trials + trials.room_trials + trials.thrashing_trials, 0U);

  ledger.note_held(95 * mib);
  majors(30, 75, 6 * mib)(ledger);
  ledger.note_refusal(mib, 95 * mib);
  EXPECT_EQ(trials.limit_trials + trials.room_trials + trials.thrashing_trials, 3U);
}

}  // namespace
}  // namespace midden::repro::limits
