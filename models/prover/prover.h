// Decides a model's claims, and refutes their broken variants.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "models/prover/model.h"

namespace midden::models {

enum class Result : std::uint8_t {
  proved,
  refuted,  // by a run from the initial state
  unknown,  // neither
  vacuous,  // it holds, but some step that it speaks of can never be taken
};

std::string_view name_of(Result result);

struct Counterexample {
  Trace trace;
  std::optional<repro::Scenario> scenario;
};

struct Decision {
  Result result;
  std::string reason{};  // unless it is proved
  std::optional<Counterexample> counterexample{};
};

class Prover {
 public:
  explicit Prover(const Model& model) : model_(model) {}

  Decision decide(const Theorem& claim);
  std::optional<Trace> refute(const Theorem& claim, const BrokenVariant& variant) const;

 private:
  std::optional<Counterexample> find_counterexample(const Theorem& claim) const;
  std::optional<Trace> search(const System& system, const Theorem& claim) const;
  const std::optional<std::string>& gap_in_lemmas(const Theorem& claim);
  const StepNames& unreachable_steps();

  const Model& model_;
  // Claims share most of their lemmas and steps.
  std::map<FactNames, std::optional<std::string>> gaps_;
  std::optional<StepNames> unreachable_;
};

}  // namespace midden::models
