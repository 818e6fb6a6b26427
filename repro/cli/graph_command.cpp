#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "repro/cli/commands.h"
#include "repro/cli/json_output.h"
#include "repro/report/report.h"
#include "support/graphviz.h"

namespace midden::repro {
namespace {

// "svg" for heap.svg. Checked before the work.
std::string picture_format_of(const std::filesystem::path& out) {
  constexpr auto extensions = std::to_array<std::string_view>({".svg", ".png", ".pdf", ".dot"});
  const std::string extension = out.extension();
  if (std::ranges::find(extensions, extension) == extensions.end()) {
    throw InputError(
        fmt::format("{}: expected a name that ends in .svg, .png, .pdf or .dot", out.string()));
  }
  return extension.substr(1);
}

std::string why_nothing_was_drawn(const GraphOptions& options, const Outcome& outcome) {
  if (options.cycle != last_cycle) return fmt::format("no heap began cycle {}", options.cycle);
  if (outcome.finding) return "it died before its first cycle, when the heap is first looked at";
  return "nothing was collected, and the heap is looked at only in a cycle";
}

}  // namespace

Verdict graph_file(const GraphOptions& options) {
  const ScenarioFile file = load_scenario(options.file);
  if (file.scenario.is_soak())
    throw InputError(fmt::format("{}: a soak keeps no graph of its heap to draw", file.name));
  const std::string format = options.out.empty() ? "dot" : picture_format_of(options.out);
  const Run run = options.launcher().launch(
      file.text,
      {.flavour = options.flavour, .time_limit = options.time_limit, .drawn_cycle = options.cycle});

  if (run.heap_graph.empty()) {
    const std::string reason = why_nothing_was_drawn(options, run.outcome);
    if (options.json) {
      fmt::print("{}\n", vacuous_json(file, reason, options.flavour));
    } else {
      fmt::print(stderr, "{}", describe_vacuity(file, {reason}));
    }
    return Verdict::vacuous;
  }

  if (!options.out.empty()) {
    write_text(options.out,
               format == "dot" ? run.heap_graph : render_graph(run.heap_graph, format));
  }
  if (options.json) {
    fmt::print("{}\n", graph_json(file, options.out, run, options.flavour));
  } else if (options.out.empty()) {
    fmt::print("{}", run.heap_graph);
  } else {
    fmt::print("{}Drew its heap in {}\n", describe_run(file, run.outcome, options.flavour),
               options.out);
  }
  return Verdict::pass;
}

}  // namespace midden::repro
