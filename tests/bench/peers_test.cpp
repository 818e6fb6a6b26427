// Tests how `midden-bench peers` judges, using scripts in place of the workers, and then runs the
// real peers.

#include <fmt/format.h>

#include <fstream>

#include "bench/driver/peer.h"
#include "bench/driver/worker.h"
#include "tests/bench/support.h"

namespace midden::bench::tests {
namespace {

// Installs a copy of the tool with scripts where its workers would be. With the figures that they
// report at first, Midden meets every target.
class PeersCommand : public testing::Test {
 protected:
  PeersCommand() {
    create_directories(libexec);
    create_directories(tool.parent_path());
    std::filesystem::copy_file(MIDDEN_BENCH_TOOL, tool);
    install("bench-worker", "wall=60 first=1 longest=4 rss=1000");
    install("peer-boehm", "wall=300");
    install("peer-mimalloc", "wall=80");
    install("peer-java", R"(case $JDK_JAVA_OPTIONS in
                              *Parallel*Xmn16m) wall=100 first=20 ;;
                              *G1*Xmn16m) first=16 ;;
                              *Serial*Pages) first=2 longest=2 rss=1 ;;
                            esac)");
  }

  // `figures` is shell code that overrides the script's default figures.
  void install(const std::string& program, const std::string& figures) const {
    std::ofstream(libexec / program) << fmt::format(
        R"(#!/bin/sh
if [ "$1" = describe ]; then exec '{}' describe; fi
echo {} >> '{}'
checksum=c0ffee wall=200 first=50 longest=10 rss=2000
{}
cat <<END
{{"protocol": 1, "checksum": "$checksum", "faults": [], "unmet": [], "probes": {{}}, "metrics":
 {{"wall_ms": $wall, "first_pause_ms": $first, "max_pause_ms": $longest, "peak_rss_bytes": $rss}}}}
END
)",
        MIDDEN_LIBEXEC_DIR "/bench-worker", program, log.string(), figures);
    permissions(libexec / program, std::filesystem::perms::owner_all);
  }

  void uninstall(const std::string& program) const { remove(libexec / program); }

  Answer peers(Names arguments, const Names& environment = {}) const {
    arguments.insert(arguments.begin(), {"peers", "--repeat", "3"});
    return bench(arguments, scratch.path(), environment, tool);
  }

  ScratchFolder scratch;
  std::filesystem::path tool = scratch.path() / "bin" / "midden-bench";
  std::filesystem::path libexec = scratch.path() / "libexec" / "midden";
  std::filesystem::path log = scratch.path() / "log";
};

// Lists the targets that have this verdict, each as "metric baseline".
Names targets_with(const char* verdict, const Answer& answer) {
  const Json report = answer.json();
  Names found;
  for (const Json& target : report.at("targets")) {
    if (target.at("verdict") != verdict) continue;
    found.push_back(target.value("metric", "") + ' ' + target.value("baseline", "nobody"));
  }
  return found;
}

TEST_F(PeersCommand, JudgesAgainstTheFastestVariantThatCollects) {
  const Answer answer = peers({"retain", "--check", "--json"});
  EXPECT_EQ(answer.status, passed) << answer.output;
  Json row = answer.json()["rows"][0];
  EXPECT_EQ(row["name"], "retain");
  EXPECT_EQ(row["ratio_to_best_peer"], 0.6);
  EXPECT_EQ(row["best_peer"], Json({{"name", "Java Parallel"}, {"variant", "-Xmn16m"}}));
  EXPECT_EQ(row["midden"]["wall_ms"], 60);
  EXPECT_EQ(row["peers"].back()["ratio"]["value"], 0.75);
  EXPECT_EQ(targets_with("pass", answer),
            Names({"wall_ms Java Parallel (-Xmn16m)", "peak_rss_bytes Java Parallel (-Xmn16m)",
                   "max_pause_ms Java Parallel (-Xmn16m)", "wall_ms mimalloc (huge pages)",
                   "first_pause_ms Java G1 (-Xmn16m)"}));
}

TEST_F(PeersCommand, HoldsEachRowToItsOwnRatio) {
  uninstall("peer-java");
  install("peer-boehm", "wall=80");
  const Answer answer = peers({"--check", "--json"});
  EXPECT_EQ(answer.status, failed);
  for (const char* const row : {"ring", "ring2", "retain"}) {
    EXPECT_EQ(answer.check(row, "wall_ms")["verdict"], "fail") << row;
  }
  for (const char* const row : {"trees", "table"}) {
    EXPECT_EQ(answer.check(row, "wall_ms")["verdict"], "pass") << row;
  }
}

TEST_F(PeersCommand, ShowsAMissedTargetButFailsOnlyOnRequest) {
  install("bench-worker", "wall=90 first=2 longest=6 rss=2001");
  const Answer shown = peers({"retain"});
  EXPECT_EQ(shown.status, passed);
  EXPECT_TRUE(says(shown.output, "0 of 5 targets met"));
  EXPECT_TRUE(says(shown.output, "MISSED  retain  max_pause_ms"));
  EXPECT_TRUE(says(shown.output, "0.900"));

  const Answer checked = peers({"retain", "--check", "--json"});
  EXPECT_EQ(checked.status, failed);
  EXPECT_EQ(targets_with("fail", checked).size(), 5U);
}

TEST_F(PeersCommand, InterleavesTheRunsAfterAWarmUp) {
  uninstall("peer-java");
  uninstall("peer-boehm");
  peers({"ring"});
  const std::string there_and_back = "bench-worker\npeer-mimalloc\npeer-mimalloc\nbench-worker\n";
  EXPECT_EQ(read_file(log), there_and_back + there_and_back);
}

TEST_F(PeersCommand, FailsOnAWrongChecksumOrACrashAndGoesOn) {
  install("peer-boehm", "case $2 in ring) checksum=bad ;; trees) echo broken >&2; exit 1 ;; esac");
  const Answer answer = peers({"ring,trees,table", "--json"});
  EXPECT_EQ(answer.status, failed);
  EXPECT_TRUE(says(answer.check("ring", "checksum")["detail"], "gave bad, but Midden gave c0ffee"));
  EXPECT_TRUE(says(answer.check("trees", "run")["detail"], "Boehm (4 MiB at first): broken"));
  ASSERT_EQ(answer.json()["rows"].size(), 1U);
  EXPECT_EQ(answer.json()["rows"][0]["name"], "table");
}

TEST_F(PeersCommand, NamesMissingPeersAndIsVacuousWithNoneThatCollects) {
  uninstall("peer-java");
  const Answer some = peers({"retain", "--json"});
  EXPECT_EQ(some.status, passed);
  EXPECT_EQ(some.json()["missing"], Json({"Java Serial", "Java Parallel", "Java G1"}));
  EXPECT_EQ(targets_with("vacuous", some), Names{"first_pause_ms nobody"});

  uninstall("peer-boehm");
  const Answer none = peers({"retain", "--json"});
  EXPECT_EQ(none.status, vacuous);
  EXPECT_EQ(none.json()["rows"][0]["ratio_to_best_peer"], nullptr);
  EXPECT_TRUE(says(peers({"retain"}).output, "ci/setup peers"));
}

TEST_F(PeersCommand, KeepsTheUsersSettingsFromThePeers) {
  install("peer-boehm", "checksum=c0ffee$GC_MARKERS$_JAVA_OPTIONS$MIMALLOC_VERBOSE");
  const Answer answer = peers({"ring"}, {"GC_MARKERS=1", "_JAVA_OPTIONS=x", "MIMALLOC_VERBOSE=1"});
  EXPECT_EQ(answer.status, passed) << answer.output;
}

TEST_F(PeersCommand, PlotsTheFigures) {
  uninstall("peer-mimalloc");
  install("peer-boehm", "wall=4321");
  const Answer answer = peers({"trees", "--plot", "peers.svg"});
  EXPECT_EQ(answer.status, passed) << answer.errors;
  const std::string svg = read_file(scratch.path() / "peers.svg");
  for (const char* const part :
       {">trees<", ">Java G1<", "mimalloc (missing)", ">4321<", "</svg>"}) {
    EXPECT_TRUE(says(svg, part));
  }
}

TEST_F(PeersCommand, KeepsItsFiguresAndBlamesNobodyIfThePlotCannotBeWritten) {
  std::filesystem::create_symlink("/dev/full", scratch.path() / "peers.svg");
  const Answer answer = peers({"trees", "--plot", "peers.svg"});
  EXPECT_EQ(answer.status, refused);
  EXPECT_TRUE(says(answer.errors, "cannot write peers.svg"));
  EXPECT_TRUE(says(answer.output, "Java G1"));
}

TEST_F(PeersCommand, RefusesBadInputBeforeItRunsAnything) {
  expect_refusal(peers({"rign"}), "no row is called 'rign'");
  expect_refusal(peers({"ring", "deeplist"}), "the peers have no row 'deeplist'");
  expect_refusal(peers({"--plot", "peers.png"}), "must end in .svg");
  expect_refusal(peers({"--plot", "absent/peers.svg"}), "there is no folder");
  expect_refusal(bench({"peers", "--repeat", "1"}), "--repeat");
  EXPECT_FALSE(exists(log));
}

class RealPeer : public testing::TestWithParam<std::size_t> {};

TEST_P(RealPeer, GivesMiddensChecksumAndItsOwnFigures) {
  const Peer peer = peers_in(MIDDEN_LIBEXEC_DIR).at(GetParam());
  if (!peer.is_built()) GTEST_SKIP() << peer.name << " is not installed";
  const Worker midden = Worker::in_folder("Midden", MIDDEN_LIBEXEC_DIR);
  const Sample sample = peer.worker_for(peer.variants.back(), midden.catalogue).run("retain", {});

  EXPECT_EQ(sample.checksum, midden.run("retain", {}).checksum);
  EXPECT_GT(sample.metrics.at("peak_rss_bytes"), 3'000'000 * 56);
  EXPECT_TRUE(sample.metrics.contains("wall_ms"));
  EXPECT_EQ(sample.metrics.contains("first_pause_ms"), peer.kind == PeerKind::collecting);
}

INSTANTIATE_TEST_SUITE_P(Each, RealPeer,
                         testing::Range(std::size_t{0}, peers_in(MIDDEN_LIBEXEC_DIR).size()));

}  // namespace
}  // namespace midden::bench::tests
