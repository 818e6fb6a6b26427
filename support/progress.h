#pragma once

#include <chrono>
#include <string_view>

namespace midden::inline support {

// A line of progress on stderr, which is redrawn in place. It shows nothing unless stderr is a
// terminal.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine() { clear(); }

  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  // Cheap to call often: it redraws at most ten times a second.
  void show(std::string_view text);
  // Call before printing anything else.
  void clear();

 private:
  bool on_terminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point drawn_at_;
};

}  // namespace midden::inline support
