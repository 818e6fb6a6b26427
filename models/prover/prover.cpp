#include "models/prover/prover.h"

#include <fmt/ranges.h>

#include "models/prover/induction.h"

namespace midden::models {

Decision Prover::decide(const Theorem& theorem) {
  if (!gaps_in_lemmas_.contains(theorem.lemmas))
    gaps_in_lemmas_[theorem.lemmas] = find_gap_in_induction(model_.proved, theorem.lemmas, {});
  std::optional<std::string> gap = gaps_in_lemmas_[theorem.lemmas];
  if (!gap) gap = find_gap_in_induction(model_.proved, {theorem.name}, theorem.lemmas);

  if (gap) {
    // Induction may have failed from a state that no run reaches, so only a run refutes the
    // theorem. A run that the real collector can replay is the most useful, so look for that first.
    if (const std::optional<ReplayableSystem>& replayable = model_.replayable) {
      if (const std::optional<Trace> trace = refute(theorem, replayable->system))
        return {Result::refuted, *gap, trace, replayable->scenario_for(*trace)};
    }
    const std::optional<Trace> trace = refute(theorem, model_.searched);
    return {trace ? Result::refuted : Result::unknown, *gap, trace};
  }

  // A step that can never be taken preserves every fact, so the proof would say nothing about it.
  if (!unreachable_) unreachable_ = find_unreachable(model_.searched, model_.max_trace_steps);
  if (unreachable_->empty()) return {Result::proved};
  return {Result::vacuous,
          fmt::format("no run was found that takes {}", fmt::join(*unreachable_, ", "))};
}

}  // namespace midden::models
