#include <fstream>

#include "tests/instruments/support.h"

namespace midden::test {
namespace {

// "mistakes.cpp:17\n", for the line whose comment gives it this role in the part.
std::string marked_line(const std::string& part, const std::string& role) {
  std::ifstream source(SOURCE_DIR "/tests/instruments/client/mistakes.cpp");
  std::size_t number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    const std::size_t comment = line.find("// " + part + ":");
    if (comment != std::string::npos && line.find(role, comment) != std::string::npos) {
      return "mistakes.cpp:" + std::to_string(number) + "\n";
    }
  }
  ADD_FAILURE() << "no line is marked as the " << role << " of " << part;
  return "";
}

struct Mistake {
  std::string part;
  std::string report;  // a pattern

  bool faults() const { return report.starts_with("stale"); }
};

class Mistakes : public ::testing::TestWithParam<Mistake> {};

TEST_P(Mistakes, TheRecipeExplainsIt) {
  const Mistake& mistake = GetParam();
  EXPECT_TRUE(play({mistake.part}, {}).status.succeeded() || mistake.part == "dead-neighbour");

  const ProcessResult run = play({mistake.part}, recipe());
  EXPECT_EQ(run.status.signal, mistake.faults() ? SIGSEGV : SIGABRT);
  EXPECT_THAT(run.errors, ContainsRegex("midden: " + mistake.report));
  const std::size_t trigger = run.errors.find("was triggered here");
  ASSERT_NE(trigger, std::string::npos) << run.errors;
  EXPECT_THAT(run.errors.substr(trigger), HasSubstr(marked_line(mistake.part, "trigger")));
  if (mistake.faults()) {
    EXPECT_THAT(run.errors.substr(0, trigger), HasSubstr(marked_line(mistake.part, "fault")));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Planted, Mistakes,
    ::testing::Values(
        Mistake{"stale-read", "stale read at .*, offset 8 .*Pair \\(24 bytes\\).* moved it to 0x"},
        Mistake{"stale-write",
                "stale write at .*, offset 0 .*Pair \\(24 bytes\\).* moved it to 0x"},
        Mistake{"missing-root", "stale read .*Pair \\(24 bytes\\).* #2 freed it"},
        Mistake{"stale-old-pointer", "stale read .*compacting #[0-9]+ moved it to 0x"},
        Mistake{"dead-large-object",
                "stale write .*offset 90008 .*Array \\(100016 bytes\\).* freed"},
        Mistake{"dead-neighbour",
                "stale read .*read from a dead object.*Anchor \\(24 bytes\\).* freed"},
        Mistake{"swept-page", "stale read .*offset 6008 .*Anchor \\(12016 bytes\\).* freed"},
        Mistake{"unpinned-buffer", "stale read .*Pair .* moved it to 0x"},
        Mistake{"dead-function-pointer", "stale jump .*read from a dead object.*Handler"},
        Mistake{"dead-boxed-pointer", "stale access .*read from a dead object.*Handler"},
        Mistake{"undescribed-field", "verify .*does not describe.*in Closure .*, offset 8\n.*Pair"},
        Mistake{"interior-root", "verify .*interior root.*Rooted of mutator.*offset 40 of Array"},
        Mistake{"overrun-string", "verify .*was overrun.*in Array \\(24 bytes\\).*header of Pair"},
        Mistake{"visited-copy", "verify .*stale root \\(after.*\"vm stack\", after 2 other visits"},
        Mistake{"uninitialised-registers",
                "verify .*stale reference.*in Frame .*traced reference 3"},
        Mistake{"deleted-barrier",
                "verify .*skipped the barrier.*Array .*offset 48 \\(element 5\\)"}),
    [](const auto& test) {
      std::string name = test.param.part;
      std::ranges::replace(name, '-', '_');
      return name;
    });

// The guide's reports are real ones, but for their addresses, line numbers and stacks.
TEST(RootingGuide, ItsReportsAreWhatTheClientPrints) {
  std::istringstream guide(contents_of(SOURCE_DIR "/docs/rooting.md"));
  const std::string marker = "<!-- instrumented-client ";
  const auto without_numbers = [](std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
    return text;
  };
  std::size_t reports = 0;
  for (std::string line; std::getline(guide, line);) {
    if (!line.starts_with(marker)) continue;
    ++reports;
    const std::string part = line.substr(marker.size(), line.rfind(' ') - marker.size());
    const std::string printed = without_numbers(play({part}, recipe()).errors);
    std::getline(guide, line);
    while (std::getline(guide, line) && line != "```") {
      if (!line.starts_with("    #"))
        EXPECT_THAT(printed, HasSubstr(without_numbers(line))) << line;
    }
  }
  EXPECT_GE(reports, 6U);
}

}  // namespace
}  // namespace midden::test
