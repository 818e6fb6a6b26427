#include "fuzz/stress/error_log.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "support/headline.h"

namespace midden::stress {
namespace {

constexpr std::size_t kept_line_bytes = 4096;
constexpr std::size_t kept_last_lines = 12;
constexpr std::size_t kept_report_bytes = std::size_t{64} << 10U;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Zero if the text does not start with one.
std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// The instruments print these whether or not a run fails.
bool is_routine(std::string_view line) {
  return line.starts_with("midden: running with") || line.starts_with("midden: VACUOUS") ||
         line.starts_with("midden: note");
}

// UBSan's "runtime error" is left out, as interpreters print the same words.
bool begins_crash_report(std::string_view line) {
  return line.starts_with("midden: check failed") ||
         (contains(line, "Sanitizer: ") && parse_headline(line));
}

}  // namespace

void ErrorLog::Report::begin(std::string_view headline) {
  if (!text.empty()) return;
  text.append(headline).append("\n");
  is_open = true;
}

void ErrorLog::Report::follow(std::string_view line, bool is_own, bool ends_it) {
  is_open = is_open && !ends_it && text.size() < kept_report_bytes;
  if (is_open && is_own) text.append(line).append("\n");
}

void ErrorLog::add(std::string_view part) {
  for (std::size_t end = part.find('\n'); end != std::string_view::npos; end = part.find('\n')) {
    add_lines(std::exchange(unfinished_line_, {}).append(part.substr(0, end)));
    part.remove_prefix(end + 1);
  }
  // A report can only start near the end of a line, as its own lines are short.
  unfinished_line_ += part;
  if (unfinished_line_.size() > kept_line_bytes) {
    unfinished_line_.erase(0, unfinished_line_.size() - kept_line_bytes);
  }
}

void ErrorLog::finish() {
  if (!unfinished_line_.empty()) add("\n");
}

// A report starts a line of its own, even if the program left one unfinished.
void ErrorLog::add_lines(std::string_view text) {
  do {
    const std::size_t end = std::min(text.find(report_marker, 1), text.size());
    add_line(text.substr(0, std::min(end, kept_line_bytes)));
    text.remove_prefix(end);
  } while (!text.empty());
}

void ErrorLog::add_line(std::string_view line) {
  const bool is_middens = line.starts_with(report_marker);
  instrument_report_.follow(line, line.starts_with("  "), is_middens);
  crash_report_.follow(line, true, is_middens || line.starts_with("SUMMARY: "));
  if (line.starts_with(stale_headline) || line.starts_with(verify_headline)) {
    instrument_report_.begin(line);
  }
  if (begins_crash_report(line)) crash_report_.begin(line);

  if (is_middens) {
    in_summary_ = line == "midden: summary";
    has_summary_ = has_summary_ || in_summary_;
    add_signal(line);
  }
  if (in_summary_ && (is_middens || add_counters(line))) return;
  if (is_routine(line)) return;
  last_lines_.emplace_back(line);
  if (last_lines_.size() > kept_last_lines) last_lines_.pop_front();
}

// "midden: signal 11, after zeal point 202, with MIDDEN_ZEAL=1"
void ErrorLog::add_signal(std::string_view line) {
  constexpr std::string_view signal = "midden: signal ";
  constexpr std::string_view point = ", after zeal point ";
  if (!line.starts_with(signal)) return;
  signals_.insert(static_cast<int>(leading_number(line.substr(signal.size()))));
  if (fatal_point_ == 0 && contains(line, point)) {
    fatal_point_ = leading_number(line.substr(line.find(point) + point.size()));
  }
}

// "  objects    moved=210575 moved_young=78661". A summary is written at once, so the first line of
// another form ends it.
bool ErrorLog::add_counters(std::string_view line) {
  in_summary_ = line.starts_with("  ") && contains(line, "=");
  if (!in_summary_) return false;
  for (std::size_t at = line.find('='); at != std::string_view::npos; at = line.find('=', at + 1)) {
    const std::size_t name = line.rfind(' ', at) + 1;
    counters_[std::string(line.substr(name, at - name))] += leading_number(line.substr(at + 1));
  }
  return true;
}

std::string ErrorLog::last_words() const {
  std::string text;
  for (const std::string& line : last_lines_) text += line + '\n';
  return text;
}

std::optional<std::uint64_t> ErrorLog::counter(const std::string& name) const {
  if (!has_summary_) return std::nullopt;
  return counters_.contains(name) ? counters_.at(name) : 0;
}

}  // namespace midden::stress
