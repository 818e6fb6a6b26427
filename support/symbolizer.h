// Turns the addresses in a runner's stack traces into function names and lines.
//
// A sanitiser can symbolise its own report, but it reads the debug information again in every
// process, which takes far longer than the run. The minimiser sees the same few stacks hundreds of
// times. So runners print raw frames, and the launcher's Symbolizer caches each answer.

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
  // For each program, the calls at each offset, innermost first.
  std::map<std::filesystem::path, std::map<std::string, std::vector<std::string>>> known_;
};

}  // namespace midden::inline support
