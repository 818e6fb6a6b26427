#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

class Pruning : public FuzzTool {
 protected:
  Pruning() { json_from(run({"--target", "midgc", "--scenarios", "2"})); }

  // Adds a file to the corpus, named after its SHA-1 as libFuzzer's own files are.
  std::filesystem::path add_input(const std::string& text) const {
    const std::string sum = output_of({.program = "sha1sum", .input = text}, patience);
    std::filesystem::path file = corpus / sum.substr(0, sum.find(' '));
    write_atomically(file, text);
    return file;
  }

  std::filesystem::path corpus = out / "corpus" / "midgc";
  std::string scenario = "midden-scenario 1\nalloc r0 pair\nminor\n";
};

TEST_F(Pruning, DropsWhatASmallerInputCoversUnlessAUserNamedIt) {
  const std::filesystem::path smallest = add_input(scenario);
  add_input(scenario + "#\n");  // a process's first run reaches some code that no other does
  const std::filesystem::path redundant = add_input(scenario + "# the same again\n");
  write_atomically(corpus / "mine.scn", scenario + "# and again, by name\n");

  json_from(run({"--scenarios", "2"}));
  EXPECT_TRUE(exists(redundant)) << "a worker that has not run the whole corpus cannot judge it";

  json_from(run({"--scenarios", "30"}));
  EXPECT_TRUE(exists(smallest));
  EXPECT_FALSE(exists(redundant));
  EXPECT_TRUE(exists(corpus / "mine.scn"));
}

}  // namespace
}  // namespace midden::fuzz
