// midden-bench list: names the rows, metrics, settings and probes of this build.

#include <fmt/format.h>

#include "bench/commands/commands.h"

namespace midden::bench {

Report list_catalogue() {
  const Worker worker = Worker::installed();
  Report report{.disclaimer = "To measure a row: midden-bench run ROW"};
  for (const char* const kind : {"rows", "metrics", "settings", "probes"}) {
    const Json& entries = worker.catalogue.description.at(kind);
    Table table;
    for (const Json& entry : entries) {
      table.push_back({"", entry.at("name"), entry.value("group", entry.value("unit", "")),
                       entry.value("deterministic", false) ? "exact" : "", entry.at("meaning")});
    }
    report.text += fmt::format("{}:\n{}", kind, print_table(table));
    report.json[kind] = entries;
    if (entries.empty()) report.checks.push_back({Verdict::vacuous, "", kind, "none listed"});
  }
  return report;
}

}  // namespace midden::bench
