#include "instruments/cycle_trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

constexpr std::uint64_t trace_format_version = 1;

// Of those that have traced to this file, from 1.
std::uint64_t next_heap_number(const std::string& path) {
  static std::mutex mutex;
  static auto& heaps_by_path = *new std::map<std::string, std::uint64_t>;  // usable during exit
  const std::lock_guard lock(mutex);
  return ++heaps_by_path[path];
}

// One JSON object, built without allocating. No key or name needs escaping.
class JsonLine {
 public:
  template <class Number>
  void number(std::string_view name, Number value) {
    key(name);
    end_ = std::to_chars(end_, text_.end(), value).ptr;
  }
  void word(std::string_view name, std::string_view value) {
    key(name);
    append({"\"", value, "\""});
  }
  void open(std::string_view name) {
    key(name);
    append({"{"});
  }
  void close() { append({"}"}); }

  std::string_view finish() {
    append({"}\n"});
    return {text_.data(), end_};
  }

 private:
  void key(std::string_view name) { append({end_[-1] == '{' ? "\"" : ",\"", name, "\":"}); }
  void append(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
      end_ += part.copy(end_, static_cast<std::size_t>(text_.end() - end_));
    }
  }

  std::array<char, 2048> text_{'{'};
  char* end_ = text_.data() + 1;
};

void add_bytes(JsonLine& line, const CycleStats& cycle) {
  line.number("input_bytes", cycle.input_bytes);
  line.number("survived_bytes", cycle.survived_bytes);
  line.number("reclaimed_bytes", cycle.reclaimed_bytes);
  line.number("awaiting_sweep_bytes", cycle.awaiting_sweep_bytes);
  line.number("copied_bytes", cycle.copied_bytes);
  line.number("promoted_bytes", cycle.promoted_bytes);
  line.number("promoted_in_place_bytes", cycle.promoted_in_place_bytes);
  line.number("untraced_bytes", cycle.untraced_bytes);
  line.number("compacted_bytes", cycle.compacted_bytes);
  line.number("returned_bytes", cycle.returned_bytes);
  line.number("young_bytes", cycle.heap.young_bytes);
  line.number("old_bytes", cycle.heap.old_bytes);
  line.number("backed_bytes", cycle.heap.backed_bytes);
  line.number("helpers", cycle.helpers);
  line.number("lazily_reclaimed_bytes", cycle.lazily_reclaimed_bytes);
  line.number("nursery_budget_bytes", cycle.heap.nursery_budget_bytes);
  const std::size_t input_bytes = std::max<std::size_t>(cycle.input_bytes, 1);
  line.number("survival",
              static_cast<float>(cycle.survived_bytes) / static_cast<float>(input_bytes));
}

}  // namespace

CycleTrace::CycleTrace(std::string_view path) : path_(path), heap_number_(next_heap_number(path_)) {
  const int emptying = heap_number_ == 1 ? O_TRUNC : 0;
  file_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | emptying, 0666);
  if (file_ >= 0) return;
  throw std::invalid_argument("MIDDEN_TRACE: cannot write " + path_ + ": " + std::strerror(errno));
}

CycleTrace::~CycleTrace() { ::close(file_); }

void CycleTrace::write(const CycleStats& cycle) noexcept {
  JsonLine line;
  line.number("version", trace_format_version);
  line.number("heap", heap_number_);
  line.number("cycle", cycle.number);
  line.word("kind", name_of(cycle.kind));
  line.word("cause", name_of(cycle.cause));
  if (cycle.cause == Cause::zeal) line.number("zeal_point", cycle.zeal_point);
  line.word("promotion", name_of(cycle.promotion));
  line.number("pause_ns", cycle.phases.total().count());
  line.open("phases_ns");
  for (std::size_t index = 0; index != phase_count; ++index) {
    const auto phase = static_cast<Phase>(index);
    line.number(name_of(phase), cycle.phases[phase].count());
  }
  line.close();
  add_bytes(line, cycle);

  const std::string_view text = line.finish();
  errno = ENOSPC;  // what a short write means
  if (::write(file_, text.data(), text.size()) == std::ssize(text) || failed_.exchange(true))
    return;
  std::fprintf(stderr, "midden: MIDDEN_TRACE: %s is incomplete: %s\n", path_.c_str(),
               std::strerror(errno));
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
