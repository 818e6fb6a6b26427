#include <fmt/core.h>

#include <algorithm>

#include "repro/cli/commands.h"
#include "repro/launch/launcher.h"
#include "repro/scenario/scenario_file.h"
#include "support/process.h"
#include "support/sanitizer_options.h"

namespace midden::repro {
namespace {

bool has_step_at(const ScenarioFile& file, std::uint32_t line) {
  return std::ranges::any_of(
      file.step_lines, [&](const auto& lines) { return std::ranges::binary_search(lines, line); });
}

}  // namespace

void debug_file(const ReplayOptions& options) {
  if (options.files.size() != 1) {
    throw InputError(fmt::format("--gdb takes one scenario, not {}", options.files.size()));
  }
  const ScenarioFile file = load_scenario(options.files.front());
  if (options.stop_at_line != 0 && !has_step_at(file, options.stop_at_line)) {
    throw InputError(fmt::format("{}:{}: there is no step to stop at on this line", file.name,
                                 options.stop_at_line));
  }

  const std::filesystem::path script = shared_data("fibers.py");
  // Debug information names files from the root of the checkout, which holds repro/gdb/fibers.py.
  const std::filesystem::path checkout = script.parent_path().parent_path().parent_path();
  Command gdb{
      .program = "gdb",
      .arguments = {"--quiet", "--return-child-result", "--directory=" + checkout.string(),
                    "--command=" + script.string(), "--eval-command=run", "--args",
                    Launcher().runner_path(flavour_for(file.scenario, options.flavour)),
                    fmt::format("--stop-at-line={}", options.stop_at_line),
                    fmt::format("--stop-at-cycle={}", options.stop_at_cycle)},
      // An abort keeps the stack for gdb. LeakSanitizer cannot work under a debugger.
      .environment = sanitizer_environment("abort_on_error=1:detect_leaks=0", "abort_on_error=1")};
  gdb.environment.push_back(fmt::format("{}={}", judge_variable, name_of(options.judged)));
  if (options.trace) gdb.arguments.emplace_back("--trace");
  gdb.arguments.insert(gdb.arguments.end(), {"--", file.name});
  replace_process(gdb);
}

}  // namespace midden::repro
