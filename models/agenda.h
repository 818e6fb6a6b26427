// One run of midden-prove.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/conformance/conformance.h"
#include "models/prover/prover.h"

namespace midden::models {

struct Agenda {
  bool policy = true;
  bool relocation = true;
  bool conformance = true;
  std::vector<std::filesystem::path> scenarios;
  std::filesystem::path out = ".";  // for counterexamples
};

// A counterexample, as the real collector ran it.
struct Replay {
  std::filesystem::path file;
  std::optional<repro::Finding> finding;
};

struct VariantReport {
  std::string name;
  std::string mistake;
  std::optional<Trace> refutation;
};

struct TheoremReport {
  std::string name;
  std::string statement;
  std::vector<std::string> assumptions;
  Decision decision;
  std::optional<Replay> replay;
  std::vector<VariantReport> variants;

  Verdict verdict() const;
};

struct ModelReport {
  std::string name;
  std::vector<std::string> assumptions;
  std::vector<TheoremReport> claims;
};

struct Report {
  std::vector<ModelReport> models;
  std::optional<Conformance> conformance;

  Verdict verdict() const;
};

// Throws repro::InputError.
Report run_agenda(const Agenda& agenda);

}  // namespace midden::models
