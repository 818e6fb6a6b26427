#include "fuzz/folder/json_file.h"

#include <fmt/core.h>

namespace midden::fuzz {
namespace {

// Far above what any record needs. Copying a value recurses, so a deep one would overflow the
// stack.
constexpr int max_depth = 32;
// Some thirty years, so that sums of times, and nanoseconds, fit in 64 bits.
constexpr double max_seconds = 1e9;

}  // namespace

Json parse_record(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth <= max_depth) return true;
    throw BadValue(fmt::format("its values are nested more than {} deep", max_depth));
  });
}

std::optional<std::uint64_t> number_at(const Json& json, const char* key, std::uint64_t least,
                                       std::uint64_t most) {
  const Json value = json.value(key, Json());
  if (value.is_null()) return std::nullopt;
  if (value.is_number_unsigned()) {
    if (const auto number = value.get<std::uint64_t>(); number >= least && number <= most) {
      return number;
    }
  }
  throw BadValue(fmt::format("\"{}\" must be a whole number from {} to {}", key, least, most));
}

const Json& counts_at(const Json& json, const char* key) {
  const Json& counts = json.at(key);
  for (const auto& entry : counts.items()) {
    if (entry.value().is_number()) count_at(counts, entry.key().c_str());
  }
  return counts;
}

Seconds seconds_at(const Json& json, const char* key) {
  const double seconds = json.value(key, 0.0);
  if (seconds >= 0 && seconds <= max_seconds) return Seconds(seconds);
  throw BadValue(fmt::format("\"{}\" must be from 0 to {:.0f}", key, max_seconds));
}

}  // namespace midden::fuzz
