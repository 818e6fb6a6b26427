#include "models/prover/prover.h"

#include <fmt/format.h>

#include <array>

namespace midden::models {

std::string_view name_of(Result result) {
  constexpr auto names =
      std::to_array<std::string_view>({"proved", "refuted", "unknown", "vacuous"});
  return names.at(static_cast<std::size_t>(result));
}

Decision Prover::decide(const Theorem& claim) {
  std::optional<std::string> gap = gap_in_lemmas(claim);
  if (!gap) gap = find_gap_in_induction(model_.proved, {claim.name}, claim.lemmas);
  if (gap) {
    // The state from which induction fails may be one that no run reaches.
    std::optional<Counterexample> found = find_counterexample(claim);
    return {found ? Result::refuted : Result::unknown, *gap, std::move(found)};
  }
  const StepNames& unreachable = unreachable_steps();
  if (unreachable.empty()) return {Result::proved};
  return {Result::vacuous,
          fmt::format("no run was found that takes {}", fmt::join(unreachable, ", "))};
}

std::optional<Trace> Prover::refute(const Theorem& claim, const BrokenVariant& variant) const {
  return search(variant.system(), claim);
}

std::optional<Counterexample> Prover::find_counterexample(const Theorem& claim) const {
  if (const std::optional<Staging>& staging = model_.staging) {
    if (const std::optional<Trace> trace = search(staging->system, claim))
      return Counterexample{*trace, staging->scenario_for(*trace)};
  }
  const std::optional<Trace> trace = search(model_.searched, claim);
  return trace ? std::optional(Counterexample{*trace, std::nullopt}) : std::nullopt;
}

std::optional<Trace> Prover::search(const System& system, const Theorem& claim) const {
  return find_violation(system, claim.name, model_.max_trace_steps);
}

const std::optional<std::string>& Prover::gap_in_lemmas(const Theorem& claim) {
  const auto [entry, is_new] = gaps_.try_emplace(claim.lemmas);
  if (is_new) entry->second = find_gap_in_induction(model_.proved, claim.lemmas, {});
  return entry->second;
}

const StepNames& Prover::unreachable_steps() {
  if (!unreachable_) unreachable_ = find_unreachable(model_.searched, model_.max_trace_steps);
  return *unreachable_;
}

}  // namespace midden::models
