#include "tests/fuzz/fuzz_tool.h"

#include <algorithm>
#include <fstream>
#include <map>

namespace midden::fuzz {

namespace fs = std::filesystem;
using nlohmann::json;

json json_in(const fs::path& file) { return json::parse(read_file(file)); }

void edit_json(const fs::path& file, const json& changes) {
  json record = json_in(file);
  record.update(changes);
  write_atomically(file, record.dump());
}

bool any_process_mentions(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::path& process) {
    std::string command_line;
    std::getline(std::ifstream(process / "cmdline"), command_line);
    return command_line.find(folder.string()) != std::string::npos;
  });
}

Command FuzzTool::command(const Arguments& arguments) const {
  return {.program = build / "bin" / "midden-fuzz",
          .arguments = arguments,
          .environment = {"FLAW=" + flaw}};
}

ProcessResult FuzzTool::tool(const Arguments& arguments) const {
  return run_process(command(arguments), patience);
}

json FuzzTool::json_from(Arguments arguments) const {
  arguments.emplace_back("--json");
  const ProcessResult result = tool(arguments);
  if (result.output.empty()) throw std::runtime_error(result.errors);
  json printed = json::parse(result.output);
  const std::map<std::string, int> statuses{{"pass", 0}, {"fail", 1}, {"vacuous", 3}};
  EXPECT_EQ(result.status.code, statuses.at(printed["verdict"])) << result.errors;
  return printed;
}

Arguments FuzzTool::run(const Arguments& flags) const {
  Arguments arguments{"run", "--out", out};
  if (!flaw.empty()) arguments.insert(arguments.end(), {"--target", "midgc", "--seed", "1"});
  if (std::ranges::count(flags, "--jobs") == 0) arguments.emplace_back("--jobs=1");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

void FuzzTool::give_flaw(const std::string& name) {
  if (flaw.empty()) build = MIDDEN_FLAWED_DIR;
  flaw = name;
}

void FuzzTool::adopt_first_release_folder() const {
  fs::copy(MIDDEN_FUZZ_FIXTURES "/version-1", out, fs::copy_options::recursive);
}

void FuzzTool::wait_until(Process& process, const std::function<bool()>& condition) {
  while (!condition()) {
    if (process.wait_for(std::chrono::milliseconds(10))) {
      throw std::runtime_error("it ended too soon:\n" + process.take_errors());
    }
  }
}

}  // namespace midden::fuzz
