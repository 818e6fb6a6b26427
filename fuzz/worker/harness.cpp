#include "fuzz/worker/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <string>
#include <utility>

#include "fuzz/generator/budget.h"
#include "fuzz/generator/generate.h"
#include "fuzz/generator/mutations.h"
#include "repro/report/report.h"
#include "repro/scenario/text.h"

namespace midden::fuzz {
namespace {

using repro::Scenario;

std::optional<Scenario> accept(std::string_view input) {
  repro::ParseResult result = repro::parse_scenario(input);
  auto* const parsed = std::get_if<repro::ParsedScenario>(&result);
  if (parsed == nullptr || parsed->scenario.threads.empty()) return std::nullopt;
  if (!is_within_budget(parsed->scenario)) return std::nullopt;
  return std::move(parsed->scenario);
}

std::size_t print_into(std::span<char> out, const Scenario& scenario) {
  const std::string text = repro::print_scenario(scenario);
  if (text.size() > out.size()) return 0;
  std::ranges::copy(text, out.begin());
  return text.size();
}

std::uint64_t cpu_ns_so_far() {
  return static_cast<std::uint64_t>(std::clock()) * (1'000'000'000 / CLOCKS_PER_SEC);
}

[[noreturn]] void abort_with(std::string_view input, const repro::Outcome& outcome,
                             std::string_view signature) {
  const repro::ScenarioFile file = repro::scenario_from_text("ARTEFACT", std::string(input));
  fmt::print(stderr, "{}{}{}\n", repro::describe_run(file, outcome, repro::Flavour::checked),
             signature_prefix, signature);
  std::abort();
}

}  // namespace

std::size_t mutate_text(std::string_view input, std::span<char> out, Target target,
                        std::uint32_t seed) {
  Random random(seed);
  std::optional<Scenario> parent = accept(input);
  const Scenario child =
      parent ? mutate(std::move(*parent), target, random) : generate(target, random);
  return print_into(out, child);
}

std::size_t cross_over_text(std::string_view input, std::string_view donor, std::span<char> out,
                            Target target, std::uint32_t seed) {
  // libFuzzer asks for a crossover half of the time, which is more than crossovers repay.
  Random random(seed);
  if (!random.one_in(3)) return mutate_text(input, out, target, random.below(UINT32_MAX));

  std::optional<Scenario> first = accept(input);
  const std::optional<Scenario> second = accept(donor);
  const Scenario child =
      first && second ? cross_over(std::move(*first), *second, random) : generate(target, random);
  return print_into(out, child);
}

Harness::Harness(Runner runner) : runner_(runner) {
  if (const char* const path = std::getenv(tally_variable)) shared_.emplace(path);
}

std::optional<ProbeCounts> Harness::run(std::string_view input) {
  // Not exit(), which libFuzzer takes for a crash.
  if (shared_ && tally_.scenarios >= shared_->scenario_limit()) std::_Exit(EXIT_SUCCESS);

  const std::optional<Scenario> scenario = accept(input);
  ++(scenario ? tally_.scenarios : tally_.skipped);
  publish();
  if (!scenario) return std::nullopt;

  const repro::Outcome outcome = runner_(*scenario);
  tally_ += {.exercise = outcome.exercise, .probes = outcome.probes};
  tally_.cpu_ns = cpu_ns_so_far();
  publish();
  if (outcome.finding) abort_with(input, outcome, outcome.finding->signature);
  return outcome.probes;
}

void Harness::publish() {
  if (shared_) shared_->write(tally_);
}

}  // namespace midden::fuzz
