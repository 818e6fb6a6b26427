#include "fuzz/campaign/summary.h"

#include <algorithm>

namespace midden::fuzz {

std::optional<std::string_view> TargetSummary::shortfall() const {
  if (tally.scenarios == 0) return "ran no scenario";
  if (tally.exercise.collections() == 0) return "ran no collection";
  if (tally.exercise.objects_moved == 0) return "moved no object";
  if (target == Target::midgc && tally.exercise.switches_in_pauses == 0) {
    return "never switched threads inside a pause";
  }
  return std::nullopt;
}

Tally Summary::total() const {
  Tally sum;
  for (const TargetSummary& target : targets) sum += target.tally;
  return sum;
}

repro::Verdict Summary::verdict() const {
  if (!bugs.empty()) return repro::Verdict::fail;
  const bool vacuous = std::ranges::any_of(
      targets, [](const TargetSummary& target) { return target.shortfall().has_value(); });
  return vacuous ? repro::Verdict::vacuous : repro::Verdict::pass;
}

}  // namespace midden::fuzz
