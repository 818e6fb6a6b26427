// Reads a program's stderr as it arrives, and keeps only what the verdict needs, so that any amount
// of output fits in bounded memory.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace midden::stress {

// Every report of Midden's starts with this.
inline constexpr std::string_view report_marker = "midden: ";
inline constexpr std::string_view stale_headline = "midden: stale ";
inline constexpr std::string_view verify_headline = "midden: verify failed";

class ErrorLog {
 public:
  // A part may end anywhere, even in the middle of a line.
  void add(std::string_view part);
  // Call this after the last part.
  void finish();

  // Each of the next three returns whole lines, or an empty string.

  // The first report from from-space protection or from the heap verifier.
  const std::string& instrument_report() const { return instrument_report_.text; }
  // The first report from a sanitiser or a failed check.
  const std::string& crash_report() const { return crash_report_.text; }
  // The last few lines, apart from the instruments' routine ones.
  std::string last_words() const;

  // Returns a counter's total over all the summaries, or nothing if no process printed a summary.
  std::optional<std::uint64_t> counter(const std::string& name) const;
  // The signals that the instruments saw in any process. The program may have survived them.
  const std::set<int>& signals() const { return signals_; }
  // The last zeal point at which a collection was due before a fatal signal, or zero.
  std::uint64_t fatal_point() const { return fatal_point_; }

 private:
  static constexpr std::size_t kept_report_bytes = std::size_t{64} << 10U;

  // Collects one report. Other threads and processes may write lines in the middle of it.
  struct Report {
    std::string text;
    bool is_open = false;  // more of it may follow

    // Starts the report, unless one has been started before.
    void begin(std::string_view headline) {
      if (!text.empty()) return;
      text.append(headline).append("\n");
      is_open = true;
    }

    void follow(std::string_view line, bool belongs_to_it, bool ends_it) {
      is_open = is_open && !ends_it && text.size() < kept_report_bytes;
      if (is_open && belongs_to_it) text.append(line).append("\n");
    }
  };

  void add_lines(std::string_view text);
  void add_line(std::string_view line);
  void add_counters(std::string_view line);

  std::string unfinished_line_;
  Report instrument_report_;
  Report crash_report_;
  std::deque<std::string> last_lines_;
  bool has_summary_ = false;
  bool in_summary_ = false;
  std::map<std::string, std::uint64_t> counters_;
  std::set<int> signals_;
  std::uint64_t fatal_point_ = 0;
};

}  // namespace midden::stress
