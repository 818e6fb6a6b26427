// Reads a program's stderr as it comes, and keeps what a verdict needs, however much else there is.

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
  // The parts may be cut anywhere.
  void add(std::string_view part);
  // After the last part.
  void finish();

  // Each of these three gives whole lines, or none.

  // The first report of protection's or verify's.
  const std::string& instrument_report() const { return instrument_report_.text; }
  // The first of a sanitiser's, or of a failed check.
  const std::string& crash_report() const { return crash_report_.text; }
  // The end of what else the program wrote.
  std::string last_words() const;

  // The total of a counter over all the summaries. Nothing if there was no summary.
  std::optional<std::uint64_t> counter(const std::string& name) const;
  // Those that the instruments heard of, in any process. A runtime may have survived them.
  const std::set<int>& signals() const { return signals_; }
  // The point at which zeal last fell due before a fatal signal, or zero.
  std::uint64_t fatal_point() const { return fatal_point_; }

 private:
  // Other threads and processes may write lines in the midst of a report.
  struct Report {
    std::string text;
    bool is_open = false;  // more of it may follow

    void begin(std::string_view headline);
    void follow(std::string_view line, bool is_own, bool ends_it);
  };

  void add_lines(std::string_view text);
  void add_line(std::string_view line);
  void add_signal(std::string_view line);
  bool add_counters(std::string_view line);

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
