#include "midden/stats.h"

namespace midden {

std::string_view name_of(Collection kind) {
  constexpr auto names = std::to_array<std::string_view>({"minor", "major", "compacting"});
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Cause cause) {
  constexpr auto names =
      std::to_array<std::string_view>({"requested", "nursery_full", "old_growth", "external_bytes",
                                       "heap_limit", "zeal", "turnover", "idle"});
  return names.at(static_cast<std::size_t>(cause));
}

std::string_view name_of(Promotion promotion) {
  constexpr auto names = std::to_array<std::string_view>({"copying", "traced", "untraced"});
  return names.at(static_cast<std::size_t>(promotion));
}

std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, phase_count> names{
      "park",  "root_publication", "prepare",         "trace", "copy_rewrite",
      "sweep", "finalization",     "backing_reclaim", "resume"};
  return names.at(static_cast<std::size_t>(phase));
}

}  // namespace midden
