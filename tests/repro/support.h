#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "repro/scenario/scenario.h"
#include "tests/repro/fake/mishap.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/text.h"

namespace midden::repro {

using test::read_file;
using test::says;

// So that GoogleTest shows scenarios as text.
std::ostream& operator<<(std::ostream& stream, const Scenario& scenario);

// The text with its first line, the version, added.
std::string with_version(std::string_view body);
Scenario scenario_of(std::string_view body);

// The step that brings it about, with its line's end.
std::string step_for(fake::Mishap mishap);

struct ToolResult {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs each test in an empty directory of its own.
class ToolTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::current_path(scratch_.path()); }
  void TearDown() override { std::filesystem::current_path(previous_); }

  static void write_file(const std::filesystem::path& path, std::string_view text);
  static void write_scenario(const std::filesystem::path& path, std::string_view body);

  static ToolResult repro(std::vector<std::string> arguments, std::string input = {});
  // The same tool, with the fake runners.
  static ToolResult fake_repro(std::vector<std::string> arguments, std::string input = {});

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  test::ScratchFolder scratch_;
};

}  // namespace midden::repro
