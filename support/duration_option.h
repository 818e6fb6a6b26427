#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "support/duration.h"

namespace midden::inline support {

inline void add_duration_option(CLI::App& command, const char* name,
                                std::optional<std::chrono::seconds>& duration,
                                const char* meaning) {
  const auto set = [name, &duration](const std::string& text) {
    duration = parse_duration(text);
    if (duration) return;
    throw CLI::ValidationError(
        name,
        fmt::format("expected a duration from 1s to {}, such as 90s, 10m or 1h30m; found '{}'",
                    print_duration(max_duration), text));
  };
  command.add_option_function<std::string>(name, set, meaning)->option_text("DURATION");
}

}  // namespace midden::inline support
