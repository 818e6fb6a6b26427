// midden-bench run, on the real collector.

#include <fmt/format.h>

#include "bench/rows/checksum.h"
#include "midden/probes.h"
#include "tests/bench/support.h"

namespace midden::bench::tests {
namespace {

Json measure(Names arguments) {
  arguments.insert(arguments.begin(), {"run", "--json"});
  const Answer answer = bench(arguments);
  EXPECT_EQ(answer.status, passed) << answer.output << answer.errors;
  return answer.json().at("rows");
}

TEST(RunCommand, ReportsWhatTheRowDid) {
  constexpr std::uint64_t nodes = 3'000'000;
  Checksum expected;
  for (std::uint64_t value = 0; value != nodes; ++value) expected.add(value);

  Json row = measure({"deeplist"})[0];
  EXPECT_EQ(row["name"], "deeplist");
  EXPECT_EQ(row["checksum"], fmt::format("{:016x}", expected.value()));
  EXPECT_EQ(row["live_bytes_at_end"], nodes * 24);
  EXPECT_EQ(row["probes"].size(), probe_table.size());
  EXPECT_EQ(row["probes"]["minor"], row["minors"]);
  for (const char* key : {"wall_ms", "minors", "majors", "first_pause_ms", "bytes_copied",
                          "bytes_promoted_in_place", "peak_rss_bytes", "park_ms"}) {
    EXPECT_TRUE(row[key].is_number()) << key;
  }
}

TEST(RunCommand, LeavesTheFinalMajorOutOfTheCounts) {
  Json row = measure({"asyncpipe"})[0];
  EXPECT_EQ(row["cycles"], 0);
  EXPECT_EQ(row["probes"]["major"], 0);
  EXPECT_EQ(row["first_pause_ms"], nullptr);
  EXPECT_NEAR(row["live_bytes_at_end"], 0.75 * 15.5 * 1024 * 1024, 8192);
}

TEST(RunCommand, ChecksumsDoNotDependOnTheSettings) {
  const std::string rows = "retain1,asyncpipe,push_cls,interp,weak_finalize";
  const Json usual = measure({rows});
  const Json changed = measure({rows, "--set", "nursery=2m", "--set", "tenuring_age=1"});
  ASSERT_EQ(usual.size(), 5U);
  for (std::size_t i = 0; i != usual.size(); ++i) {
    EXPECT_EQ(changed[i]["checksum"], usual[i]["checksum"]) << usual[i]["name"];
    EXPECT_GT(changed[i]["minors"], usual[i]["minors"]) << usual[i]["name"];
  }
}

// The ratchet checks the checksums of the rows with one mutator, so this covers one with several.
TEST(RunCommand, EightMutatorsReadEveryItemExactlyOnce) {
  constexpr std::uint64_t old_items = 2 * 1024UL * 1024;
  constexpr std::uint64_t new_items = 2304 * 24'576UL;
  Checksum expected;
  for (const std::uint64_t items : {old_items, new_items}) {
    // The item with key k adds k, plus its payload's digest of 9k + 3(k + 1) + (k + 2).
    for (std::uint64_t key = 0; key != items; ++key) expected.add(14 * key + 5);
  }
  EXPECT_EQ(measure({"shared8"})[0]["checksum"], fmt::format("{:016x}", expected.value()));
}

TEST(RunCommand, CountsInstructionsOnRequest) {
  constexpr int objects = 500'000;
  EXPECT_EQ(measure({"asyncpipe"})[0]["instructions"], nullptr);
  EXPECT_GT(measure({"asyncpipe", "--instructions"})[0]["instructions"], objects);
}

TEST(RunCommand, IsVacuousWhenBackingDoesNotFall) {
  const Answer answer = bench({"run", "compaction", "--set", "compaction=false"});
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_TRUE(says(answer.output, "it did not happen that backing fell"));
}

TEST(RunCommand, FailsWhenARowRunsOutOfMemory) {
  const Answer answer =
      bench({"run", "retain1", "churn_alloc", "--set", "heap_limit=4m", "--json"});
  EXPECT_EQ(answer.status, failed);
  EXPECT_TRUE(says(answer.check("retain1", "run")["detail"], "out of memory"));
  EXPECT_EQ(answer.json()["rows"][0]["name"], "churn_alloc");
}

TEST(RunCommand, NamesWhatItDoesNotKnow) {
  expect_refusal(bench({"run", "retian"}), "no row is called 'retian'");
  expect_refusal(bench({"run", "retain", "--metrics", "wall"}), "no metric is called 'wall'");
  expect_refusal(bench({"run", "retain", "--set", "size=1"}), "size=1: no such setting");
  expect_refusal(bench({"run", "retain", "--set", "nursery"}), "expected NAME=VALUE");
  expect_refusal(bench({"run", "retain", "--set", "nursery=4MB"}), "expected a whole number");
  expect_refusal(bench({"run", "retain", "--set", "nursery=99999999999g"}), "expected a whole");
  expect_refusal(bench({"run", "interp", "--set", "tenuring_age=9"}), "must be from 1 to 8");
  EXPECT_TRUE(says(bench({"list"}).output, "tenuring_age"));
  EXPECT_TRUE(says(bench({"--help"}).output, "Examples:"));
}

}  // namespace
}  // namespace midden::bench::tests
