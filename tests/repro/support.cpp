#include "tests/repro/support.h"

#include <fstream>
#include <utility>

#include "repro/scenario/scenario_file.h"
#include "support/process.h"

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
