#include "support/symbolizer.h"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "support/lines.h"
#include "support/machine_trouble.h"

namespace midden::inline support {
namespace {

constexpr std::chrono::seconds time_limit{60};

struct RawFrame {
  std::string_view number;  // "#3"
  std::string_view offset;  // "0x1f40"
};

std::optional<RawFrame> parse_raw_frame(std::string_view line, std::string_view marker) {
  line = trim(line);
  const std::size_t at = line.rfind(marker);
  if (!line.starts_with('#') || at == std::string_view::npos) return std::nullopt;
  const std::string_view offset = line.substr(at + marker.size());
  return RawFrame{line.substr(0, line.find(' ')), offset.substr(0, offset.find(')'))};
}

// For each offset llvm-symbolizer prints pairs of lines, a function and its location, and then an
// empty line.
std::vector<std::vector<std::string>> look_up(const std::filesystem::path& program,
                                              const std::set<std::string>& offsets) {
  Command command{.program = MIDDEN_SYMBOLIZER,
                  .arguments = {"--obj=" + program.string()},
                  .environment = {"DEBUGINFOD_URLS="}};
  command.arguments.insert(command.arguments.end(), offsets.begin(), offsets.end());
  // Without the names, a failure would get another signature.
  const std::string output = retry_on_trouble([&] {
    ProcessResult result = run_process(command, time_limit);
    if (result.status.signal == 0) return std::move(result.output);
    throw error_of(command.program, {fmt::format("was ended by signal {}", result.status.signal)});
  });
  const std::vector<std::string_view> lines = split_lines(output);

  std::vector<std::vector<std::string>> answers(offsets.size());
  std::size_t i = 0;
  for (std::vector<std::string>& calls : answers) {
    for (; i + 1 < lines.size() && !lines[i].empty(); i += 2) {
      if (lines[i] != "??") calls.push_back(fmt::format("{} {}", lines[i], lines[i + 1]));
    }
    ++i;
  }
  return answers;
}

}  // namespace

std::string Symbolizer::symbolize(std::string_view log, const std::filesystem::path& program) {
  const std::string marker = program.filename().string() + "+";
  const std::vector<std::string_view> lines = split_lines(log);
  CallsByOffset& known = known_[program];

  std::set<std::string> unknown;
  for (const std::string_view line : lines) {
    const auto frame = parse_raw_frame(line, marker);
    if (frame && !known.contains(frame->offset)) unknown.emplace(frame->offset);
  }
  if (!unknown.empty()) {
    std::vector<Calls> answers = look_up(program, unknown);
    auto answer = answers.begin();
    for (const std::string& offset : unknown) known[offset] = std::move(*answer++);
  }

  std::string text;
  for (const std::string_view line : lines) {
    const auto frame = parse_raw_frame(line, marker);
    if (!frame || known.find(frame->offset)->second.empty()) {
      text.append(line).append("\n");
      continue;
    }
    for (const std::string& call : known.find(frame->offset)->second) {
      text += fmt::format("    {} {}\n", frame->number, call);
    }
  }
  return text;
}

}  // namespace midden::inline support
