#include "fuzz/stress/culprit.h"

#include <algorithm>
#include <optional>
#include <regex>
#include <span>

#include "support/lines.h"
#include "support/stack_trace.h"

namespace midden::stress {
namespace {

using Frames = std::span<const Frame>;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// Midden's, or a standard library's or a sanitiser's. A build without -g has only the names.
bool is_library_frame(std::string_view line, const Frame& frame) {
  const bool by_name = frame.function.starts_with("midden_") || frame.function.starts_with("__") ||
                       frame.function.starts_with("std::") ||
                       has_any(line.substr(0, line.find_first_of("(<")), {" midden::"});
  return by_name || frame.is_in_collector() ||
         has_any(line, {"/gc/c_api/", "/include/midden/", "/usr/include/", "/include/c++/",
                        "/sysdeps/", "/compiler-rt/", "/libsanitizer/", "/rustc/", "/libc.so",
                        "/libstdc++.so", "/libc++.so"});
}

std::optional<Frame> frame_in(std::string_view line) {
  // find_stack_traces knows a file by its leading slash or dot. A static function that was compiled
  // without -g has a bare "main.c:0".
  static const std::regex bare_file(R"( ([^ ./][^ ]*:[0-9]+)$)");
  const std::string with_path = std::regex_replace(std::string(line), bare_file, " ./$1");
  const std::vector<StackTrace> traces = find_stack_traces(split_lines(with_path));
  if (traces.empty()) return std::nullopt;
  Frame frame = traces.front().frames.front();
  if (frame.function.empty()) {
    const std::string_view place = line.substr(line.find_last_of("/(") + 1);
    frame.function = place.substr(0, place.find(')'));
  }
  return frame;
}

// Line by line, since another thread's output may lie between them.
std::vector<Frame> own_frames_in(std::string_view text) {
  std::vector<Frame> frames;
  for (const std::string_view line : split_lines(text)) {
    const std::optional<Frame> frame = frame_in(line);
    if (frame && !is_library_frame(line, *frame)) frames.push_back(*frame);
  }
  return frames;
}

// Whether the stacks start in one function, and got there by the same calls. A deep stack is
// printed only in part.
bool start_in_one_call(Frames first, Frames second) {
  const auto is_same_call = [](const Frame& a, const Frame& b) {
    return a.function == b.function && a.location == b.location;
  };
  const auto [rest, other_rest] =
      std::ranges::mismatch(first.subspan(1), second.subspan(1), is_same_call);
  return first.front().function == second.front().function &&
         (rest == first.end() || other_rest == second.end());
}

// One if the stacks share no function, as when another thread collected.
std::size_t frames_to_shared_function(Frames fault, Frames trigger) {
  for (std::size_t depth = 0; depth != fault.size(); ++depth) {
    for (std::size_t other = 0; other != trigger.size(); ++other) {
      if (start_in_one_call(fault.subspan(depth), trigger.subspan(other))) return depth + 1;
    }
  }
  return std::min<std::size_t>(fault.size(), 1);
}

}  // namespace

CallPath culprits_in(std::string_view report) {
  const std::size_t split = std::min(report.find(" was triggered here"), report.size());
  const std::vector<Frame> fault = own_frames_in(report.substr(0, split));
  const std::vector<Frame> trigger = own_frames_in(report.substr(split));
  CallPath path;
  for (const Frame& frame : Frames(fault).first(frames_to_shared_function(fault, trigger))) {
    // The depth of a recursion may differ from seed to seed.
    if (std::ranges::count(path, frame.function) == 0) path.push_back(frame.function);
  }
  return path;
}

}  // namespace midden::stress
