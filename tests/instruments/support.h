#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/process.h"

namespace midden::test {

using Words = std::vector<std::string>;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// What docs/rooting.md recommends.
Words recipe();

ProcessResult run_tool(const char* tool, const Words& arguments, const Words& variables,
                       const std::string& input = "");

inline ProcessResult play(const Words& part, const Words& variables) {
  return run_tool(CLIENT_TOOL, part, variables);
}

// From the summary. Fails the test if it is not there.
std::uint64_t counter(const ProcessResult& run, const std::string& name);

// The lines of MIDDEN_TRACE.
std::vector<nlohmann::json> trace_of(const Words& part, Words variables);
std::vector<nlohmann::json> cycles_in(const std::string& trace);

std::string contents_of(const std::filesystem::path& path);

// In the test's own temporary folder, and gone with this.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& contents = "");
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace midden::test
