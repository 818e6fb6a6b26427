// What the tools' command lines have in common.

#pragma once

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <optional>

#include "support/junit.h"
#include "support/tool.h"

namespace midden::inline support {

// Gives an exit status if that is the end of it: the help, or a complaint, has been printed.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : exit_no_verdict;
  }
  return std::nullopt;
}

inline CLI::Option* add_junit_option(CLI::App& command, JUnitFile& file) {
  return command
      .add_option_function<std::string>(
          "--junit", [&file](const std::string& path) { file = JUnitFile(path); },
          "Also write the results to this file, as JUnit XML")
      ->option_text("FILE");
}

}  // namespace midden::inline support
