// Runs midden-fuzz as a user does.

#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "fuzz/folder/files.h"
#include "support/process.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/text.h"

namespace midden::fuzz {

using test::read_file;
using test::says;
using test::ScratchFolder;

using Arguments = std::vector<std::string>;

inline constexpr std::chrono::minutes patience{9};

nlohmann::json json_in(const std::filesystem::path& file);
// Overwrites the keys in `changes`, and keeps the file's other keys.
void edit_json(const std::filesystem::path& file, const nlohmann::json& changes);
bool any_process_mentions(const std::filesystem::path& folder);

class FuzzTool : public testing::Test {
 protected:
  Command command(const Arguments& arguments) const;
  ProcessResult tool(const Arguments& arguments) const;
  // Runs the tool with --json, checks that its exit status matches its verdict, and parses its
  // output.
  nlohmann::json json_from(Arguments arguments) const;

  // The arguments for a `run` into `out`. After give_flaw(), they also fix the lane and the seed.
  Arguments run(const Arguments& flags) const;

  // Makes later commands use the stand-in collector of flawed_runner.cpp, with this flaw.
  void give_flaw(const std::string& name);
  // Makes `out` a copy of a folder that the first release wrote, with one finding.
  void adopt_first_release_folder() const;

  // Waits for the condition to hold. Throws if the process ends first.
  static void wait_until(Process& process, const std::function<bool()>& condition);

  ScratchFolder scratch;
  std::filesystem::path out = scratch.path() / "out";
  std::filesystem::path build = MIDDEN_BUILD_DIR;
  std::string flaw;
};

}  // namespace midden::fuzz
