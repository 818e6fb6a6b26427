// The ratchet, on the real collector.

#include "tests/bench/support.h"

namespace midden::bench::tests {
namespace {

class Ratchet : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(ratchet({"--pin", "--rows", "retain1", "--reason", "At first"}).status, passed);
  }

  Answer ratchet(Names flags = {}) const {
    flags.insert(flags.begin(), {"ratchet", "--json", "--file", file});
    return bench(flags);
  }

  Json pinned(const std::string& pointer) const {
    return read_json(file).at(Json::json_pointer("/rows/" + pointer));
  }

  void edit_pin(const std::string& pointer, const Json& value) const {
    Json pins = read_json(file);
    pins[Json::json_pointer("/rows/retain1/" + pointer)] = value;
    write_json(file, pins);
  }

  ScratchFolder scratch;
  std::filesystem::path file = scratch.path() / "pins.json";
};

TEST_F(Ratchet, FailsWhenTheCollectorDoesMoreWork) {
  EXPECT_EQ(ratchet().status, passed);
  const Answer answer = ratchet({"--set", "nursery=2m"});
  EXPECT_EQ(answer.status, failed);
  EXPECT_EQ(answer.check("retain1", "minors")["verdict"], "fail");
}

TEST_F(Ratchet, LetsACounterFallButNotRiseByOne) {
  const int slots = pinned("retain1/costs/work_slots");
  edit_pin("costs/work_slots", slots + 1);
  EXPECT_EQ(ratchet().status, passed);
  edit_pin("costs/work_slots", slots - 1);
  EXPECT_EQ(ratchet().status, failed);
}

TEST_F(Ratchet, FailsOnAChangedChecksum) {
  edit_pin("checksum", "0");
  EXPECT_EQ(ratchet().check("retain1", "checksum")["verdict"], "fail");
  EXPECT_EQ(ratchet({"--pin", "--reason", "No excuse"}).status, failed);
  EXPECT_EQ(pinned("retain1/checksum"), "0");
}

TEST_F(Ratchet, SaysWhatAPinGivesUp) {
  edit_pin("costs/minors", 0);
  edit_pin("probes/-", "weak_cleared");
  const Answer answer = bench({"ratchet", "--file", file, "--pin", "--reason", "Intended"});
  EXPECT_TRUE(says(answer.output, "retain1: minors: 1, pinned at 0"));
  EXPECT_TRUE(says(answer.output, "probe.weak_cleared: it no longer fires"));
}

// Without this rule, a collector that never collected would have the best counters of all.
TEST_F(Ratchet, IsVacuousWhenTheSubjectDidNotHappen) {
  const Answer answer = ratchet({"--set", "nursery=1g"});
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_EQ(answer.check("retain1", "subject")["verdict"], "vacuous");
}

TEST_F(Ratchet, IsVacuousWhereThePinsAndTheRunDoNotMeet) {
  Json costs = pinned("retain1/costs");
  costs.erase("minors");
  costs["absent"] = 1;
  edit_pin("costs", costs);
  edit_pin("probes/-", "weak_cleared");
  const Answer answer = ratchet({"--rows", "retain1,asyncpipe"});
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_EQ(answer.check("retain1", "minors")["detail"], "measured, but not pinned");
  EXPECT_EQ(answer.check("retain1", "absent")["detail"], "pinned, but unmeasured");
  EXPECT_EQ(answer.check("retain1", "probe.weak_cleared")["detail"], "it no longer fires");
  EXPECT_EQ(answer.check("asyncpipe", "counters")["detail"], "not pinned");
}

TEST_F(Ratchet, RecordsAReasonOnlyForTheRowsThatChanged) {
  ratchet({"--pin", "--rows", "asyncpipe", "--reason", "A new row"});
  edit_pin("costs/minors", 0);
  EXPECT_EQ(ratchet({"--pin", "--reason", "Intended"}).status, passed);
  EXPECT_EQ(pinned("retain1/reason"), "Intended");
  EXPECT_EQ(pinned("asyncpipe/reason"), "A new row");
  EXPECT_FALSE(pinned("retain1/costs").contains("wall_ms"));
  EXPECT_EQ(ratchet().status, passed);
}

TEST_F(Ratchet, RefusesToPinWithoutAReasonOrWhatVaries) {
  expect_refusal(ratchet({"--pin"}), "--pin requires --reason");
  expect_refusal(ratchet({"--reason", "Why"}), "--reason requires --pin");
  expect_refusal(ratchet({"--pin", "--reason", " "}), "say why");
  expect_refusal(ratchet({"--pin", "--reason", "Why", "--rows", "shared"}), "several mutators");
}

}  // namespace
}  // namespace midden::bench::tests
