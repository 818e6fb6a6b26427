#include "repro/child/call_site.h"

#include <execinfo.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "repro/child/sanitizer_interface.h"
#include "support/stack_trace.h"

namespace midden::repro {
namespace {

constexpr std::size_t shown_lines = 2;

// Returns the frames of the call that returns to this address, with inlined calls first.
const std::vector<Frame>& frames_at(void* return_address) {
  static std::map<void*, std::vector<Frame>> known;
  const auto [entry, is_new] = known.try_emplace(return_address);
  if (!is_new) return entry->second;

  // The sanitiser ends each frame with a zero, and the list with an empty frame.
  std::string text(std::size_t{64} << 10U, '\0');
  symbolize_pc(return_address, "#0 %f %s:%l", text.data(), text.size() - 1);
  for (const char* line = text.data(); *line != '\0'; line += std::strlen(line) + 1) {
    if (std::optional<Frame> frame = parse_frame(line)) entry->second.push_back(*frame);
  }
  return entry->second;
}

bool is_plumbing(const Frame& frame) {
  for (const std::string_view prefix :
       {"repro/child/", "repro/runner/fiber", "gc/include/midden/internal/seam.h",
        "gc/src/platform/", "gc/src/heap/worker_lock.h"}) {
    if (frame.location.starts_with(prefix)) return true;
  }
  return !frame.is_in_midden();
}

SourceLine source_of(const Frame& frame) {
  const std::size_t colon = frame.location.rfind(':');
  const auto line = std::strtoul(frame.location.c_str() + colon + 1, nullptr, 10);
  return {frame.function, frame.location.substr(0, colon), static_cast<std::uint32_t>(line)};
}

}  // namespace

CallSite CallSite::here() {
  CallSite site;
  backtrace(site.return_addresses_.data(), static_cast<int>(site.return_addresses_.size()));
  return site;
}

std::vector<SourceLine> CallSite::lines() const {
  std::vector<SourceLine> lines;
  for (void* const address : return_addresses_) {
    if (address == nullptr) break;
    for (const Frame& frame : frames_at(address)) {
      if (is_plumbing(frame)) continue;
      if (!frame.is_in_collector()) return lines;
      lines.push_back(source_of(frame));
      if (lines.size() == shown_lines) return lines;
    }
  }
  return lines;
}

}  // namespace midden::repro
