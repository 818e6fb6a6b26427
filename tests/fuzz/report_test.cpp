#include <fmt/core.h>

#include <sys/stat.h>

#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

using nlohmann::json;

class Report : public FuzzTool {
 protected:
  Report() { adopt_first_release_folder(); }

  std::string page() const { return read_file(out / "report.html"); }

  std::filesystem::path finding = out / "findings" / "lost-object-5901f4dc";
};

TEST_F(Report, PlotsASoaksMemoryAgainstItsLiveData) {
  write_atomically(finding / "minimized.scn", "midden-scenario 1\nsoak\nminor\n");
  edit_json(finding / "finding.json",
            {{"target", "soak"},
             {"promise", "footprint"},
             {"memory", {{0, 1 << 20, 2 << 20, 8 << 20}, {1 << 30, 1 << 20, 9 << 20, 8 << 20}}}});
  const json found = json_from({"report", out})["findings"][0];
  EXPECT_EQ(found["tier"], "promises");
  EXPECT_EQ(found["memory"].size(), 2);
  for (const char* const words : {"promise of footprint", "resident", "live"})
    EXPECT_TRUE(says(page(), words));
}

TEST_F(Report, ThePageHoldsAllThatItTakesToActOnAFinding) {
  EXPECT_EQ(tool({"report", out}).status.code, 1);
  for (const char* const part :
       {"FAIL: 1 finding", "weak r0 r1", "midden-repro replay findings/lost-object-5901f4dc/",
        "<img alt=", "Probes never reached", "weak_cleared"}) {
    EXPECT_TRUE(says(page(), part));
  }
  for (const char* const part : {"<script", "<link", "src=\"http", "href=\"http"}) {
    EXPECT_FALSE(says(page(), part));
  }
}

TEST_F(Report, ShowsARacesSwitchesAsATimeline) {
  const auto event = [](const char* thread, const char* action, const json& switch_to, int line) {
    return json{{"thread", thread},
                {"action", action},
                {"switch_to", switch_to},
                {"races", switch_to.is_null()},
                {"stack", {{{"function", "operator<"}, {"file", "gc/a.cpp"}, {"line", line}}}}};
  };
  const json timeline{event("helper 0", "is preempted", "thread 0", 7),
                      event("thread 0", "writes <word> A", nullptr, 9)};
  edit_json(finding / "finding.json", {{"timeline", timeline}});
  EXPECT_EQ(json_from({"report", out})["findings"][0]["timeline"], timeline);
  EXPECT_TRUE(says(tool({"report", out}).output, "racing lines: gc/a.cpp:9\n"));
  for (const char* const part : {"<th>helper 0</th><th>thread 0</th>",
                                 R"(<tr><td><div class="switches">is preempted; thread 0 runs)",
                                 R"(<tr><td></td><td><div class="races">writes &lt;word&gt; A)",
                                 "operator&lt; <code>gc/a.cpp:9"}) {
    EXPECT_TRUE(says(page(), part));
  }
}

TEST_F(Report, TextFromTheFolderStaysText) {
  const auto hostile = [](const char* place) {
    return fmt::format("</pre><script>{}('\"&{{}}')</script>\x1b[2J", place);
  };
  edit_json(finding / "finding.json", {{"signature", hostile("signature")},
                                       {"evidence", {hostile("evidence")}},
                                       {"cycle", hostile("cycle")}});
  write_atomically(finding / "log.txt", hostile("log") + "\xff");
  write_atomically(finding / "minimized.scn", "midden-scenario 1\nminor # " + hostile("scenario"));
  write_atomically(finding / "heap.dot", "digraph { <script> ");
  rename(finding, out / "findings" / "$(reboot) <b>");

  const ProcessResult result = tool({"report", out});
  EXPECT_EQ(result.status.code, 1) << result.errors;
  EXPECT_FALSE(says(result.output, "\x1b"));
  EXPECT_FALSE(says(page(), "<script"));
  for (const char* const place : {"signature", "evidence", "cycle", "log", "scenario"}) {
    EXPECT_TRUE(says(page(), fmt::format("&lt;script&gt;{}(&#39;&quot;&amp;{{}}", place)));
  }
  EXPECT_TRUE(says(page(), "--finding &#39;$(reboot) &lt;b&gt;&#39;"));
  EXPECT_TRUE(says(page(), "No picture of the heap: dot failed"));
}

TEST_F(Report, AddsLineCoverageAndHistoryOnceTheyAreMeasured) {
  EXPECT_GT(json_from({"report", out, "--coverage"})["line_coverage"]["covered"], 0);
  EXPECT_TRUE(says(page(), "By llvm-cov, the corpus reaches"));
  EXPECT_FALSE(says(page(), "<polyline"));

  const json history = json_from({"resume", out, "--scenarios", "20"})["history"];
  EXPECT_GT(history.back()["features"], 0);
  EXPECT_TRUE(says(page(), "<polyline"));
}

TEST_F(Report, GivesItsVerdictWithoutAPageAndReplacesOnlyAPlainFile) {
  const std::filesystem::path fifo = out / "report.html";
  ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
  const ProcessResult result = tool({"report", out});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_TRUE(says(result.output, "FAIL: 1 finding"));
  EXPECT_TRUE(says(result.errors, "warning: cannot write " + fifo.string()));
  EXPECT_EQ(json_from({"report", out})["page"], nullptr);
  EXPECT_EQ(tool({"report", out, "--html", fifo}).status.code, 2);

  give_flaw("none");
  EXPECT_EQ(json_from({"resume", out, "--scenarios", "10"})["state"], "finished");
  EXPECT_TRUE(is_fifo(fifo));
}

}  // namespace
}  // namespace midden::fuzz
