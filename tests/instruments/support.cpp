#include "tests/instruments/support.h"

#include <unistd.h>

#include <fstream>
#include <sstream>

namespace midden::test {

Words recipe() {
  return {"MIDDEN_ZEAL=1", "MIDDEN_PROTECT_FROMSPACE=1", "MIDDEN_VERIFY=1",
          "MIDDEN_REQUIRE=forced,moved"};
}

ProcessResult run_tool(const char* tool, const Words& arguments, const Words& variables,
                       const std::string& input) {
  return run_process({tool, arguments, variables, input}, std::chrono::minutes(14));
}

std::uint64_t counter(const ProcessResult& run, const std::string& name) {
  const std::size_t at = run.errors.find(" " + name + "=");
  EXPECT_NE(at, std::string::npos) << "no " << name << " in:\n" << run.errors;
  return at != std::string::npos ? std::stoull(run.errors.substr(at + name.size() + 2)) : 0;
}

std::vector<nlohmann::json> trace_of(const Words& part, Words variables) {
  const ScratchFile file;
  variables.push_back("MIDDEN_TRACE=" + file.path());
  const ProcessResult run = play(part, variables);
  EXPECT_TRUE(run.status.succeeded()) << run.errors;
  return cycles_in(contents_of(file.path()));
}

std::vector<nlohmann::json> cycles_in(const std::string& trace) {
  std::vector<nlohmann::json> cycles;
  std::istringstream lines(trace);
  for (std::string line; std::getline(lines, line);) cycles.push_back(nlohmann::json::parse(line));
  return cycles;
}

std::string contents_of(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

ScratchFile::ScratchFile(const std::string& contents)
    : path_(::testing::TempDir() + "midden it's-XXXXXX") {
  close(mkstemp(path_.data()));
  std::ofstream(path_) << contents;
}

}  // namespace midden::test
