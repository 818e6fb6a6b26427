#include "fuzz/stress/trial.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>

#include "fuzz/stress/reports.h"
#include "repro/launch/lines.h"

namespace midden::stress {
namespace {

constexpr std::size_t head_bytes = std::size_t{1} << 20U;

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return std::strtoull(std::string(text.substr(at + marker.size(), 20)).c_str(), nullptr, 10);
}

Trial run_with(const Subject& subject, std::vector<std::string> variables) {
  repro::Command command = subject.command;
  command.environment = std::move(variables);
  Trial trial;
  repro::ProcessResult result =
      repro::run_process(command, subject.time_limit, [&](std::string_view part) {
        for (const char byte : part) trial.output.add(static_cast<unsigned char>(byte));
        trial.output_head += part.substr(0, head_bytes - trial.output_head.size());
      });
  trial.status = result.status;
  trial.timed_out = result.timed_out;
  trial.errors = with_own_lines(std::move(result.errors));
  return trial;
}

}  // namespace

std::vector<std::string> Recipe::variables() const {
  std::vector<std::string> assignments;
  if (!zeal.empty()) assignments.push_back("MIDDEN_ZEAL=" + zeal);
  if (!points.empty())
    assignments.push_back(fmt::format("MIDDEN_ZEAL_AT={}", fmt::join(points, ",")));
  if (seed) assignments.push_back(fmt::format("MIDDEN_SEED={}", *seed));
  if (protect) assignments.emplace_back("MIDDEN_PROTECT_FROMSPACE=1");
  if (verify) assignments.emplace_back("MIDDEN_VERIFY=1");
  return assignments;
}

std::optional<std::uint64_t> Trial::counter(std::string_view name) const {
  std::optional<std::uint64_t> total;
  const std::vector<std::string_view> lines = repro::split_lines(errors);
  for (Lines summary = report_starting(lines, summary_headline); !summary.empty();
       summary = report_starting({summary.end(), Lines(lines).end()}, summary_headline)) {
    total =
        total.value_or(0) + number_after(joined(summary), fmt::format(" {}=", name)).value_or(0);
  }
  return total;
}

void unset_inherited_instruments() {
  for (const char* const name :
       {"MIDDEN_ZEAL", "MIDDEN_ZEAL_AT", "MIDDEN_SEED", "MIDDEN_PROTECT_FROMSPACE", "MIDDEN_VERIFY",
        "MIDDEN_REQUIRE", "MIDDEN_TRACE"}) {
    unsetenv(name);
  }
}

Trial run_trial(const Subject& subject, const Recipe& recipe) {
  return run_with(subject, recipe.variables());
}

std::pair<Trial, Points> run_traced_trial(const Subject& subject, const Recipe& recipe) {
  // A file that goes with this process, however that ends.
  const repro::Descriptor file(memfd_create("trace", MFD_CLOEXEC));
  if (!file.is_open())
    throw std::system_error(errno, std::generic_category(), "cannot make a trace");
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.number());
  std::vector<std::string> variables = recipe.variables();
  variables.push_back("MIDDEN_TRACE=" + path);
  Trial trial = run_with(subject, std::move(variables));

  std::set<std::uint64_t> points{number_after(trial.errors, ", after zeal point ").value_or(0)};
  std::ifstream trace(path);
  for (std::string line; std::getline(trace, line);) {
    const nlohmann::json cycle = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (cycle.is_object()) points.insert(cycle.value("zeal_point", std::uint64_t{0}));
  }
  points.erase(0);
  return {std::move(trial), Points(points.begin(), points.end())};
}

}  // namespace midden::stress
