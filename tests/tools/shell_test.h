#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "support/process.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/text.h"

namespace midden::test {

// Runs scripts as a user would: in a folder of their own, with the tools on the PATH.
class ShellTest : public testing::Test {
 protected:
  ShellTest() { std::ofstream(path("sound.scn")) << "midden-scenario 1\nalloc r0 pair\nminor\n"; }

  ProcessResult shell(const std::string& script) const {
    return run_process({.program = "bash",
                        .arguments = {"-c", "cd \"$1\" && PATH=$2:$PATH && ci=$3/ci\n" + script,
                                      "bash", scratch_.path(), MIDDEN_BIN_DIR, MIDDEN_SOURCE_DIR}},
                       std::chrono::minutes(10));
  }

  std::filesystem::path path(const std::string& name) const { return scratch_.path() / name; }

 private:
  ScratchFolder scratch_;
};

inline testing::AssertionResult exits_with(const ProcessResult& result, int code) {
  return testing::AssertionResult(result.status.signal == 0 && result.status.code == code)
         << "exit status " << result.status.code << ", signal " << result.status.signal << '\n'
         << result.output << result.errors;
}

inline testing::AssertionResult refuses(const ProcessResult& result, const char* cause) {
  return exits_with(result, 2) ? says(result.errors, cause) : exits_with(result, 2);
}

}  // namespace midden::test
