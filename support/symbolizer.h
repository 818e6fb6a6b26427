// Names the frames of a runner's stack traces.
//
// A sanitiser that symbolises for itself reads the debug information anew in every process, which
// takes far longer than the run. The minimiser sees the same few stacks hundreds of times, so
// runners print raw frames, and their launcher remembers each answer.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace midden::inline support {

class Symbolizer {
 public:
  // Rewrites each line `#N (PROGRAM+0xOFFSET)` as `#N FUNCTION FILE:LINE:COLUMN`, with a line more
  // for each inlined call. Frames that cannot be named stay as they are.
  std::string symbolize(std::string_view log, const std::filesystem::path& program);

 private:
  using Calls = std::vector<std::string>;  // innermost first
  using CallsByOffset = std::map<std::string, Calls, std::less<>>;

  std::map<std::filesystem::path, CallsByOffset> known_;
};

}  // namespace midden::inline support
