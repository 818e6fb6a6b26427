#include "tests/repro/support.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "repro/launch/process.h"
#include "repro/scenario/scenario_file.h"

namespace midden::repro {
namespace {

namespace fs = std::filesystem;

ToolResult run_tool(const Command& command) {
  ProcessResult result = run_process(command, std::chrono::minutes(10));
  EXPECT_EQ(result.status.signal, 0) << result.errors;
  return {result.status.code, std::move(result.output), std::move(result.errors)};
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Scenario& scenario) {
  return stream << '\n' << print_scenario(scenario);
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  const bool found = text.find(part) != std::string_view::npos;
  return testing::AssertionResult(found) << "looked for \"" << part << "\" in:\n" << text;
}

std::string with_version(std::string_view body) {
  return "midden-scenario 1\n" + std::string(body);
}

Scenario scenario_of(std::string_view body) {
  ParseResult result = parse_scenario(with_version(body));
  if (const auto* error = std::get_if<ParseError>(&result)) throw InputError(error->cause);
  return std::get<ParsedScenario>(std::move(result)).scenario;
}

std::string step_for(fake::Mishap mishap) {
  return print_step({.op = Op::oversize, .count = static_cast<std::uint32_t>(mishap)}) + "\n";
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void ToolTest::SetUp() {
  std::string pattern = fs::temp_directory_path() / "midden-repro-XXXXXX";
  previous_ = fs::current_path();
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  directory_ = pattern;
  fs::current_path(directory_);
}

void ToolTest::TearDown() {
  fs::current_path(previous_);
  fs::remove_all(directory_);
}

void ToolTest::write_file(const fs::path& path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

void ToolTest::write_scenario(const fs::path& path, std::string_view body) {
  write_file(path, with_version(body));
}

ToolResult ToolTest::repro(std::vector<std::string> arguments, std::string input) {
  return run_tool(
      {.program = MIDDEN_REPRO, .arguments = std::move(arguments), .input = std::move(input)});
}

ToolResult ToolTest::fake_repro(std::vector<std::string> arguments, std::string input) {
  return run_tool({.program = MIDDEN_FAKE_DIR "/bin/midden-repro",
                   .arguments = std::move(arguments),
                   .input = std::move(input)});
}

}  // namespace midden::repro
