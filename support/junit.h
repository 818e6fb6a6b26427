// Results as JUnit XML, which CI servers display.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/verdict.h"

namespace midden::inline support {

// A vacuous case is written as an error. CI servers would show a skipped one as green.
struct TestCase {
  std::string name;
  Verdict result = Verdict::pass;
  std::string message{};  // one line on why it did not pass
  std::string details{};
};

struct TestSuite {
  std::string name;
  std::map<std::string, std::string> properties{};  // what repeats the run, such as its seed
  std::vector<TestCase> cases{};
};

// Well formed whatever bytes the suite holds: those that XML cannot carry become U+FFFD.
std::string print_junit(const TestSuite& suite);

// Where --junit writes, or nowhere. Errors are thrown as std::runtime_error.
class JUnitFile {
 public:
  JUnitFile() = default;
  // Refuses at once a path that could not be written, or a file that holds anything but XML.
  // Removes an earlier report, so that a run which never ends does not leave that one's pass
  // behind.
  explicit JUnitFile(std::filesystem::path path);

  // Makes the file's folder if there is none.
  void write(const TestSuite& suite) const;

 private:
  std::filesystem::path path_;
};

}  // namespace midden::inline support
