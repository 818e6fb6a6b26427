// Tests folders that were edited by hand, have stray files in them, or were only half merged.

#include "fuzz/folder/records.h"
#include "fuzz/report/report.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class Damage : public FuzzTool {
 protected:
  Damage() { give_flaw("none"); }

  void run_to_pass() const { ASSERT_EQ(json_from(run({"--scenarios", "50"}))["verdict"], "pass"); }
  fs::path run_record() const { return entries_of(out / "runs").at(0); }
  fs::path finding_record() const { return entries_of(out / "findings").at(0) / "finding.json"; }

  void expect_refusal(const Arguments& arguments, const std::string& cause) const {
    const ProcessResult result = tool(arguments);
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_TRUE(says(result.errors, cause));
  }

  fs::path merged = scratch.path() / "merged";
};

std::string deeply_nested() {
  return R"({"format":)" + std::string(200'000, '[') + std::string(200'000, ']') + '}';
}

TEST_F(Damage, AFindingStillShowsWhicheverRecordIsCutShort) {
  adopt_first_release_folder();
  for (const fs::path& file : {out / "campaign.json", run_record(), finding_record(),
                               out / "coverage.json", out / "unfinished-parts.json"}) {
    const std::optional<std::string> whole = read_if_present(file);
    write_atomically(file, whole.value_or("[{").substr(0, 20));
    const ProcessResult result = tool({"report", out});
    EXPECT_EQ(result.status.code, 1) << file;
    EXPECT_TRUE(says(result.output, "FAIL lost-object minor"));
    EXPECT_TRUE(says(result.output, "replay: "));
    EXPECT_TRUE(says(result.errors, file.string() + " is damaged"));
    whole ? write_atomically(file, *whole) : void(remove(file));
  }
}

TEST_F(Damage, AFindingThatNoRecordDescribesStillFailsAndIsMerged) {
  adopt_first_release_folder();
  for (const fs::path& file : {run_record(), finding_record()})
    write_atomically(file, deeply_nested());
  const json summary = json_from({"report", out});
  EXPECT_EQ(summary["verdict"], "fail");
  EXPECT_EQ(summary["damaged"].size(), 2);
  EXPECT_EQ(json_from({"merge", out, "--out", merged})["verdict"], "fail");
}

TEST_F(Damage, AnyValueInAFindingMayBeEdited) {
  adopt_first_release_folder();
  const fs::path file = finding_record();
  const json whole = json_in(file);
  for (const auto& entry : whole.items()) {
    for (const json& value : json::parse(R"([0, -1, 1e300, "x", null, [[]]])")) {
      json edited = whole;
      edited[entry.key()] = value;
      write_atomically(file, edited.dump());
      EXPECT_TRUE(says(describe_summary(load_summary(Folder(out)), {}), "FAIL: ")) << entry.key();
    }
  }
}

TEST_F(Damage, ThereIsNoPassOnADamagedRecord) {
  run_to_pass();
  const json whole = json_in(run_record());
  for (const auto& [place, value] :
       std::vector<std::pair<const char*, json>>{{"/seconds", -1},
                                                 {"/seconds", 1e300},
                                                 {"/targets", "none"},
                                                 {"/targets/0/scenarios", -1},
                                                 {"/targets/0/exercise/objects_moved", -1},
                                                 {"/targets/0/probes/minor", 0.5}}) {
    json edited = whole;
    edited[json::json_pointer(place)] = value;
    write_atomically(run_record(), edited.dump());
    expect_refusal({"report", out}, run_record().string() + " is damaged");
  }
  write_atomically(out / "campaign.json", deeply_nested());
  expect_refusal({"report", out}, "nested more than");
}

TEST_F(Damage, TheMessageNamesTheKeyAndWhatItMustHold) {
  run_to_pass();
  const json whole = json_in(run_record());
  for (const auto& [change, cause] : std::vector<std::pair<json, const char*>>{
           {{{"seed", 1LL << 32}}, R"("seed" must be a whole number from 0 to 4294967295)"},
           {{{"seconds", -1}}, R"("seconds" must be from 0 to 1000000000)"},
           {{{"history", {7}}}, "expected object, found number"},
           {{{"findings", json::array({json::object()})}}, "key 'signature' not found"}}) {
    write_atomically(run_record(), whole.dump());
    edit_json(run_record(), change);
    expect_refusal({"report", out}, cause);
  }
}

TEST_F(Damage, AResumeRefusesBoundsThatNoFlagCouldGive) {
  run_to_pass();
  for (const auto& [name, text] : std::vector<std::pair<std::string, const char*>>{
           {"limits.json", R"({"jobs":0})"},
           {"limits.json", R"({"jobs":1000000})"},
           {"limits.json", R"({"worker_memory_bytes":1})"},
           {"agenda.json", R"({"targets":["midgc"]})"},
           {"agenda.json", R"({"targets":["midgc"],"seconds":-5})"}}) {
    write_atomically(out / name, text);
    expect_refusal({"resume", out, "--scenarios", "1"}, name + " is damaged");
    remove(out / name);
  }
}

TEST_F(Damage, AFailureIsExaminedWithoutItsExitRecord) {
  run_to_pass();
  const fs::path crash_dir = created(out / "unexamined" / "midgc.7");
  write_atomically(crash_dir / "input.scn", "midden-scenario 1\ncompact\nweak r0 r1\n");
  write_atomically(crash_dir / "exit.json", R"({"code":)");
  give_flaw("finding");
  const ProcessResult result = tool({"resume", out});
  EXPECT_TRUE(says(result.output, "FAIL lost-object minor"));
  EXPECT_TRUE(says(result.errors, "exit.json is damaged"));
}

TEST_F(Damage, WhatADesktopLeavesChangesNothing) {
  const auto litter = [](const fs::path& folder) {
    for (const char* const name :
         {".DS_Store", "._a.json", "._a.scn", "thumbs.db", "Desktop.ini", "a.json~"}) {
      write_atomically(created(folder) / name, "junk");
    }
  };
  litter(out);
  run_to_pass();
  const json clean = json_from({"report", out});
  for (const char* const folder :
       {"runs", "findings", "corpus", "corpus/midgc", "unexamined", "unexamined/midgc.7"}) {
    litter(out / folder);
  }
  created(out / "unexamined" / "New folder");
  EXPECT_EQ(json_from({"report", out}), clean);
  EXPECT_EQ(json_from({"merge", out, "--out", merged})["verdict"], "pass");
  EXPECT_EQ(json_from({"resume", out, "--scenarios", "50"})["verdict"], "pass");
}

TEST_F(Damage, AFolderIsNotMergedIntoItselfUnderAnyName) {
  run_to_pass();
  const fs::path link = scratch.path() / "link";
  create_directory_symlink(out, link);
  for (const fs::path& same : {out, link, out / "runs" / "..", out / ""}) {
    expect_refusal({"merge", out, "--out", same}, "into itself");
    expect_refusal({"merge", out, "--out", same / "corpus" / "all"}, "inside it");
  }
  EXPECT_FALSE(exists(out / "corpus" / "all"));
}

TEST_F(Damage, AMergeThatWasCutShortCannotPassUntilItIsRepeated) {
  run_to_pass();
  const fs::path failing = scratch.path() / "failing";
  fs::copy(out, failing, fs::copy_options::recursive);
  write_atomically(created(failing / "unexamined" / "midgc.7") / "log.txt", "died");
  json_from({"merge", out, "--out", merged});
  write_atomically(merged / "sources", "a file, where the merge needs a folder");
  write_atomically(created(out / "sources") / "0.patch", "");
  expect_refusal({"merge", out, failing, "--out", merged}, "sources");
  remove(merged / "sources");

  EXPECT_TRUE(says(tool({"report", merged}).output, "VACUOUS: a merge was cut short"));
  EXPECT_EQ(json_from({"merge", out, "--out", merged})["unfinished_parts"],
            json::array({"failing"}));
  EXPECT_EQ(json_from({"resume", merged, "--scenarios", "10"})["verdict"], "vacuous");
  EXPECT_EQ(json_from({"merge", merged, "--out", scratch.path() / "again"})["verdict"], "vacuous");
  const json whole = json_from({"merge", out, failing, "--out", merged});
  EXPECT_EQ(whole["verdict"], "fail");
  EXPECT_EQ(whole["state"], "finished");
}

}  // namespace
}  // namespace midden::fuzz
