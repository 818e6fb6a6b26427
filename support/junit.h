// Writes results as JUnit XML, which CI servers can display.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/verdict.h"

namespace midden::inline support {

// A vacuous case is written as an error, because CI servers would show a skipped case as green.
struct TestCase {
  std::string name;
  Verdict result = Verdict::pass;
  std::string message{};  // one line on why it did not pass
  std::string details{};
};

struct TestSuite {
  std::string name;
  // what it takes to repeat the run, such as its seed
  std::map<std::string, std::string> properties{};
  std::vector<TestCase> cases{};
};

// The result is always well formed. Bytes that XML cannot carry are replaced by U+FFFD.
std::string print_junit(const TestSuite& suite);

// The file that --junit names. Without a path it writes nothing. Errors are thrown as
// std::runtime_error.
class JUnitFile {
 public:
  JUnitFile() = default;
  // Throws at once if the path cannot be written, or if the file holds anything but XML. Removes an
  // earlier report, so that a run which never finishes does not leave an old pass behind.
  explicit JUnitFile(std::filesystem::path path);

  // Makes the file's folder if there is none.
  void write(const TestSuite& suite) const;

 private:
  std::filesystem::path path_;
};

}  // namespace midden::inline support
