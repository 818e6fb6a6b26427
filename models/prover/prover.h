// Proves or refutes a model's theorems. It tries induction first. If that fails, it searches for a
// run that breaks the theorem.

#pragma once

#include "models/prover/model.h"
#include "models/prover/search.h"

namespace midden::models {

enum class Result : std::uint8_t {
  proved,
  refuted,  // a run from the initial state breaks the theorem
  unknown,  // induction failed, but no run was found that breaks the theorem
  vacuous,  // the theorem holds, but the model has a step that no run was found to take
};

constexpr std::string_view name_of(Result result) {
  return std::array{"proved", "refuted", "unknown", "vacuous"}.at(static_cast<std::size_t>(result));
}

struct Decision {
  Result result;
  std::string reason{};                       // why the theorem is not proved
  std::optional<Trace> counterexample{};      // present if it is refuted
  std::optional<repro::Scenario> scenario{};  // the counterexample, if it is replayable
};

class Prover {
 public:
  explicit Prover(const Model& model) : model_(model) {}

  Decision decide(const Theorem& theorem);

  // Searches for a run of `system` that breaks the theorem.
  std::optional<Trace> refute(const Theorem& theorem, const System& system) const {
    return find_violation(system, theorem.name, model_.max_trace_steps);
  }

 private:
  const Model& model_;
  // These results are cached, because they are slow to compute and many theorems share them.
  std::map<FactNames, std::optional<std::string>> gaps_in_lemmas_;
  std::optional<StepNames> unreachable_;
};

}  // namespace midden::models
