#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "models/cli/output.h"
#include "repro/report/report.h"

namespace midden::models {
namespace {

constexpr std::size_t detail_indent = 11;

class Page {
 public:
  explicit Page(VariantTraces traces) : traces_(traces) {}

  std::string write(const Report& report) && {
    for (const ModelReport& model : report.models) add(model);
    if (report.conformance) add(*report.conformance);
    add_verdict(report);
    return std::move(text_);
  }

  std::string write(const TheoremReport& claim) && {
    add(claim);
    return std::move(text_);
  }

 private:
  void line(std::size_t indent, std::string_view content) {
    text_ += fmt::format("{:{}}{}\n", "", indent, content);
  }

  void paragraph(std::size_t indent, const std::string& content) {
    constexpr std::size_t width = 100;
    std::istringstream words(content);
    std::string filled;
    for (std::string word; words >> word;) {
      if (!filled.empty() && indent + filled.size() + word.size() >= width)
        line(indent, std::exchange(filled, " "));
      filled += filled.empty() ? word : " " + word;
    }
    line(indent, filled);
  }

  void add(const Trace& trace) {
    for (const std::string& step : describe(trace)) line(detail_indent + 2, step);
  }

  void add(const ModelReport& model) {
    line(0, model.name);
    for (const std::string& assumption : model.assumptions) paragraph(2, "assumes: " + assumption);
    for (const TheoremReport& claim : model.claims) add(claim);
    line(0, "");
  }

  void add(const TheoremReport& claim) {
    const Decision& decision = claim.decision;
    line(2, fmt::format("{:8} {}", name_of(decision.result), claim.name));
    paragraph(detail_indent, claim.statement);
    for (const std::string& assumption : claim.assumptions) {
      paragraph(detail_indent, "assumes: " + assumption);
    }
    if (!decision.reason.empty()) paragraph(detail_indent, decision.reason);
    if (decision.counterexample) add(decision.counterexample->trace);
    if (claim.replay) add(*claim.replay);
    for (const VariantReport& variant : claim.variants) add(variant);
  }

  void add(const Replay& replay) {
    line(detail_indent, replay.finding
                            ? "the real collector fails this way too: " + replay.finding->signature
                            : "the real collector passes this as a scenario");
    line(detail_indent,
         "replay: " + repro::replay_command(replay.file.string(), repro::Flavour::checked));
  }

  void add(const VariantReport& variant) {
    const std::string outcome =
        variant.refutation ? "refuted in " + counted(variant.refutation->steps.size(), "step")
                           : "NOT REFUTED";
    line(detail_indent, fmt::format("broken variant {}: {}", variant.name, outcome));
    if (!variant.refutation || traces_ == VariantTraces::hidden) return;
    paragraph(detail_indent + 2, variant.mistake);
    add(*variant.refutation);
  }

  void add(const Conformance& conformance) {
    line(0, "conformance");
    std::vector<std::string> taken;
    std::vector<std::string_view> untaken;
    for (std::size_t index = 0; index != step_count; ++index) {
      const std::string_view name = name_of(static_cast<Step>(index));
      if (conformance.steps.at(index) == 0) {
        untaken.push_back(name);
      } else {
        taken.push_back(fmt::format("{}={}", name, conformance.steps.at(index)));
      }
    }
    if (!taken.empty()) paragraph(2, fmt::format("steps checked: {}", fmt::join(taken, " ")));
    if (!untaken.empty()) paragraph(2, fmt::format("never taken: {}", fmt::join(untaken, " ")));
    for (const std::string& name : conformance.too_big)
      line(2, "big, so left out unless named: " + name);
    for (const auto& [scenario, reason] : conformance.violations) {
      line(2, "does not conform: " + scenario);
      paragraph(4, reason);
    }
    for (const auto& [scenario, reason] : conformance.failed_runs) {
      line(2, fmt::format("failed with {}: {}", reason,
                          repro::replay_command(scenario, repro::Flavour::checked)));
    }
    if (conformance.verdict() == Verdict::vacuous) line(2, "no object moved");
    line(0, "");
  }

  void add_verdict(const Report& report) {
    std::size_t claims = 0;
    std::size_t proved = 0;
    std::size_t variants = 0;
    std::size_t refuted = 0;
    for (const ModelReport& model : report.models) {
      for (const TheoremReport& claim : model.claims) {
        ++claims;
        if (claim.decision.result == Result::proved) ++proved;
        variants += claim.variants.size();
        for (const VariantReport& variant : claim.variants) refuted += variant.refutation ? 1U : 0U;
      }
    }
    std::vector<std::string> parts;
    if (claims != 0) {
      parts.push_back(fmt::format("{} of {} claims proved", proved, claims));
      parts.push_back(fmt::format("{} of {} broken variants refuted", refuted, variants));
    }
    if (const std::optional<Conformance>& checked = report.conformance) {
      const std::size_t failed = checked->violations.size() + checked->failed_runs.size();
      parts.push_back(fmt::format("{} of {} scenarios conform", checked->scenarios - failed,
                                  checked->scenarios));
    }
    line(0, fmt::format("{} {}", heading_of(report.verdict()), fmt::join(parts, ", ")));
  }

  VariantTraces traces_;
  std::string text_;
};

}  // namespace

std::string describe_report(const Report& report, VariantTraces traces) {
  return Page(traces).write(report);
}

std::string describe_claim(const TheoremReport& claim) {
  return Page(VariantTraces::hidden).write(claim);
}

}  // namespace midden::models
