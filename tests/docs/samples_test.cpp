// Every sample in the README and the manual is compiled or run by a test. docs/extending.md gives
// the rules.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace midden::test {
namespace {

using Texts = std::vector<std::string>;

constexpr std::array compiled_files{"gc/examples/stack.c",
                                    "gc/include/midden/internal/fields.h",
                                    "gc/include/midden/probes.h",
                                    "repro/scenario/heap_settings.h",
                                    "gc/src/heap/id_table.cpp",
                                    "repro/scenario/ops.h",
                                    "repro/oracle/safety/graph_check.cpp",
                                    "tests/c_api/containers_test.c",
                                    "tests/c_api/inlined/paths.h",
                                    "tests/gc/docs_test.cpp",
                                    "tests/install/fetcher/CMakeLists.txt",
                                    "tests/install/finder/CMakeLists.txt",
                                    "tests/instruments/client/mistakes.cpp",
                                    "tests/oracle/shadow_heap_test.cpp"};

constexpr std::array scripts{"tests/docs/benchmarks.sh",     "tests/docs/campaigns.sh",
                             "tests/docs/tools.sh",          "tests/docs/tutorial.sh",
                             "tests/install/common.sh",      "tests/install/from_build.sh",
                             "tests/install/from_package.sh"};

// A script may redirect a command, or add flags on a line of their own.
constexpr std::array command_endings{"\n", " >", " <", " \\\n"};

struct Sample {
  std::string page;
  std::size_t line_number = 0;
  std::string language;
  std::string line_before;
  Texts lines;
};

Texts lines_in(std::istream&& text) {
  Texts lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

Texts lines_of(const std::string& file) { return lines_in(std::ifstream(SOURCE_DIR "/" + file)); }

// Each word follows one space, so that neither layout nor comments count.
std::string words_in(const std::string& line, std::string_view comment) {
  std::istringstream text(line);
  std::string words;
  for (std::string word; text >> word && word != comment;) words += " " + word;
  return words;
}

std::vector<Sample> samples_in(const std::string& page, const Texts& lines) {
  std::vector<Sample> samples;
  bool is_open = false;
  for (std::size_t i = 0; i != lines.size(); ++i) {
    const std::string words = words_in(lines[i], "");
    if (words.starts_with(" ```") || words.starts_with(" ~~~")) {
      is_open = !is_open;
      if (is_open)
        samples.push_back({page, i + 1, words.substr(4), i != 0 ? lines[i - 1] : "", {}});
    } else if (is_open) {
      samples.back().lines.push_back(lines[i]);
    }
  }
  return samples;
}

class Tests {
 public:
  Tests() {
    for (const char* const file : compiled_files) {
      for (const std::string& line : lines_of(file)) code_ += words_in(line, "//");
      code_ += '\n';
    }
    for (const char* const file : scripts) {
      for (const std::string& line : lines_of(file)) commands_ += words_in(line, "#") + '\n';
    }
  }

  // The parts of the sample that no test covers.
  Texts gaps_in(const Sample& sample) const {
    if (is_taken_from_its_page(sample)) return {};
    return sample.language == "sh" ? commands_not_run(sample) : code_not_compiled(sample);
  }

 private:
  bool runs(const std::string& text) const { return commands_.find(text) != std::string::npos; }

  bool is_taken_from_its_page(const Sample& sample) const {
    std::istringstream comment(sample.line_before);
    std::string opening;
    std::string kind;
    std::string name;
    if (comment >> opening >> kind >> name && opening == "<!--") {
      if (kind == "output") return runs(" expect_shown " + name + " ");
      // tests/instruments/mistakes_test.cpp checks these.
      if (kind == "instrumented-client") return sample.page == "docs/rooting.md";
    }
    return sample.language == "scn" ||
           runs(" blocks_of " + sample.language + " \"$SOURCE_DIR/" + sample.page + '"');
  }

  Texts commands_not_run(const Sample& sample) const {
    Texts gaps;
    for (const std::string& line : sample.lines) {
      const std::string command = words_in(line, "#");
      const auto runs_with = [&](const char* ending) { return runs(command + ending); };
      if (std::ranges::none_of(command_endings, runs_with)) gaps.push_back(line);
    }
    return gaps;
  }

  // A blank line may stand for code that is left out, so it starts another excerpt.
  Texts code_not_compiled(const Sample& sample) const {
    Texts excerpts(1);
    for (const std::string& line : sample.lines) {
      if (line.empty()) excerpts.emplace_back();
      excerpts.back() += words_in(line, "//");
    }
    std::erase_if(excerpts,
                  [&](const std::string& words) { return code_.find(words) != std::string::npos; });
    return excerpts;
  }

  std::string code_;
  std::string commands_;
};

TEST(Manual, EverySampleIsCoveredByATest) {
  Texts pages{"README.md", "ARCHITECTURE.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") {
      pages.push_back(entry.path().lexically_relative(SOURCE_DIR));
    }
  }

  const Tests tests;
  std::size_t count = 0;
  for (const std::string& page : pages) {
    for (const Sample& sample : samples_in(page, lines_of(page))) {
      ++count;
      for (const std::string& gap : tests.gaps_in(sample)) {
        ADD_FAILURE() << page << ':' << sample.line_number << ": no test covers: " << gap
                      << "\nThe end of docs/extending.md says how to cover it.";
      }
    }
  }
  EXPECT_GT(count, pages.size());
}

TEST(Manual, ANewSampleOfAnyKindIsNoticed) {
  const Tests tests;
  for (const char* const page :
       {"```cpp\nPair* pair = mutator.make<Trio>();\n```", "```sh\nci/fuzz\nci/fuzz --time 8h\n```",
        "- An item:\n  ```rust\n  fn main() {}\n  ```",
        "<!-- output unchecked -->\n```\nIt passed.\n```", "```\nIt passed.\n```"}) {
    const std::vector<Sample> samples = samples_in("new.md", lines_in(std::istringstream(page)));
    ASSERT_EQ(samples.size(), 1U) << page;
    EXPECT_EQ(tests.gaps_in(samples[0]).size(), 1U) << page;
  }
}

}  // namespace
}  // namespace midden::test
