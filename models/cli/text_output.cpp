#include <fmt/ranges.h>

#include <sstream>

#include "models/cli/output.h"
#include "repro/report/report.h"
#include "support/wording.h"

namespace midden::models {
namespace {

constexpr std::size_t detail_indent = 11;

std::string line(std::size_t indent, std::string_view content) {
  return fmt::format("{:{}}{}\n", "", indent, content);
}

// Wraps the content to 100 columns. Lines after the first are indented a little further.
std::string paragraph(std::size_t indent, const std::string& content) {
  constexpr std::size_t width = 100;
  std::istringstream words(content);
  std::string text;
  std::string filled;
  for (std::string word; words >> word;) {
    if (!filled.empty() && indent + filled.size() + word.size() >= width)
      text += line(indent, std::exchange(filled, " "));
    filled += filled.empty() ? word : " " + word;
  }
  return text + line(indent, filled);
}

std::string replay_command(const std::string& file) {
  return repro::replay_command(file, repro::Flavour::checked);
}

std::string text_of(const Trace& trace) {
  std::string text;
  for (const std::string& step : describe(trace)) text += line(detail_indent + 2, step);
  return text;
}

std::string text_of(const Replay& replay) {
  const std::string outcome = replay.finding ? "fails this way too: " + replay.finding->signature
                                             : "passes this as a scenario";
  return line(detail_indent, "the real collector " + outcome) +
         line(detail_indent, "replay: " + replay_command(replay.file));
}

std::string text_of(const TheoremReport& report, VariantTraces traces) {
  const auto& [theorem, decision, variants, replay] = report;
  std::string text = fmt::format("  {:8} {}\n", name_of(decision.result), theorem.name);
  text += paragraph(detail_indent, theorem.statement);
  for (const std::string& assumption : theorem.assumptions)
    text += paragraph(detail_indent, "assumes: " + assumption);
  if (!decision.reason.empty()) text += paragraph(detail_indent, decision.reason);
  if (decision.counterexample) text += text_of(*decision.counterexample);
  if (replay) text += text_of(*replay);
  for (const auto& [variant, refutation] : variants) {
    const std::string outcome =
        refutation ? "refuted in " + counted(refutation->steps.size(), "step") : "NOT REFUTED";
    text += line(detail_indent, fmt::format("broken variant {}: {}", variant.name, outcome));
    if (refutation && traces == VariantTraces::shown)
      text += paragraph(detail_indent + 2, variant.mistake) + text_of(*refutation);
  }
  return text;
}

std::string text_of(const Conformance& conformance) {
  std::string taken;
  std::string untaken;
  for (const auto& [step, count] : conformance.steps) {
    if (count != 0) taken += fmt::format(" {}={}", step, count);
    if (count == 0) untaken += " " + step;
  }
  std::string text = "conformance\n";
  if (!taken.empty()) text += paragraph(2, "steps checked:" + taken);
  if (!untaken.empty()) text += paragraph(2, "never taken:" + untaken);
  for (const std::string& name : conformance.too_big)
    text += line(2, "big, so left out unless named: " + name);
  for (const auto& [scenario, reason] : conformance.violations)
    text += line(2, "does not conform: " + scenario) + paragraph(4, reason);
  for (const auto& [scenario, reason] : conformance.failed_runs)
    text += line(2, fmt::format("failed with {}: {}", reason, replay_command(scenario)));
  if (conformance.verdict() == Verdict::vacuous) text += line(2, "no object moved");
  return text;
}

std::string summary_of(const Report& report) {
  std::size_t theorems = 0;
  std::size_t proved = 0;
  std::size_t variants = 0;
  std::size_t refuted = 0;
  for (const ModelReport& model : report.models) {
    for (const TheoremReport& theorem : model.theorems) {
      ++theorems;
      if (theorem.decision.result == Result::proved) ++proved;
      variants += theorem.variants.size();
      refuted += theorem.variants_refuted();
    }
  }
  std::vector<std::string> parts;
  if (theorems != 0) {
    parts.push_back(fmt::format("{} of {} theorems proved", proved, theorems));
    parts.push_back(fmt::format("{} of {} broken variants refuted", refuted, variants));
  }
  if (const std::optional<Conformance>& checked = report.conformance) {
    const std::size_t all = checked->scenarios;
    const std::size_t failed = checked->violations.size() + checked->failed_runs.size();
    parts.push_back(fmt::format("{} of {} scenarios conform", all - failed, all));
  }
  return fmt::format("{} {}\n", heading_of(report.verdict()), fmt::join(parts, ", "));
}

}  // namespace

std::string describe_report(const Report& report, VariantTraces traces) {
  std::string text;
  for (const ModelReport& model : report.models) {
    text += line(0, model.name);
    for (const std::string& each : model.assumptions) text += paragraph(2, "assumes: " + each);
    for (const TheoremReport& theorem : model.theorems) text += text_of(theorem, traces);
    text += '\n';
  }
  if (report.conformance) text += text_of(*report.conformance) + '\n';
  return text + summary_of(report);
}

std::string describe_theorem(const TheoremReport& report) {
  return text_of(report, VariantTraces::hidden);
}

}  // namespace midden::models
