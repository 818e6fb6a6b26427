#include "bench/driver/evidence.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <fstream>

#include "support/cores.h"

namespace midden::bench {
namespace {

// The rest of the first line that starts with `key`. Null if the kernel does not say.
Json kernel_fact(const char* file, std::string_view key = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return nullptr;
}

Json describe_machine() {
  return {{"cpu", kernel_fact("/proc/cpuinfo", "model name\t: ")},
          {"cores", usable_cores()},
          {"kernel", kernel_fact("/proc/sys/kernel/osrelease")},
          {"huge_pages", kernel_fact("/sys/kernel/mm/transparent_hugepage/enabled")},
          {"load_average", kernel_fact("/proc/loadavg")}};
}

// Each metric's value in each run, or null where a run did not measure it. Probes that never fired
// are left out.
Json values_in(const std::vector<Sample>& samples, const Catalogue& catalogue) {
  Json values = Json::object();
  for (const MetricInfo& metric : catalogue.metrics) {
    Json rounds = Json::array();
    bool worth_keeping = false;
    for (const Sample& sample : samples) {
      const auto found = sample.values.find(metric.name);
      const bool measured = found != sample.values.end();
      rounds.push_back(measured ? json_number(found->second) : Json());
      worth_keeping |= measured && (found->second != 0 || !metric.name.starts_with(probe_prefix));
    }
    if (worth_keeping) values[metric.name] = rounds;
  }
  return values;
}

Json raw_figures(const Series& series) {
  const Catalogue& catalogue = series.arm.worker->catalogue();
  Json run = {{"row", series.arm.row},
              {"build", series.arm.worker->name()},
              {"settings", series.arm.settings},
              {"checksum", series.samples.front().checksum},
              {"values", values_in(series.samples, catalogue)}};
  if (series.instructions) run["values"][instructions_metric] = json_number(*series.instructions);
  if (!series.set_aside.empty()) run["set_aside"] = values_in(series.set_aside, catalogue);
  return run;
}

}  // namespace

std::filesystem::path write_evidence(const Evidence& evidence,
                                     const std::filesystem::path& folder) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  Json json = {{"format", "midden-evidence"},           {"format_version", 1},
               {"date", fmt::format("{:%FT%TZ}", now)}, {"commit", evidence.commit},
               {"compiler", evidence.compiler},         {"machine", describe_machine()},
               {"objective", evidence.objective}};
  json.update(json_of(evidence.report));
  for (const Experiment& experiment : evidence.experiments) {
    for (const Series& series : experiment.series()) json["runs"].push_back(raw_figures(series));
  }

  std::filesystem::create_directories(folder);
  std::filesystem::path path =
      folder / fmt::format("{}-{:%Y%m%dT%H%M%SZ}.json", evidence.objective_name, now);
  write_json(path, json);
  return path;
}

}  // namespace midden::bench
