// The parts of a Config that --set, --sweep and objectives may change. The driver learns this table
// from the worker, so a new setting needs only its line in settings.cpp.

#pragma once

#include <span>
#include <string_view>

#include "midden/config.h"

namespace midden::bench {

struct Setting {
  std::string_view name;
  // Throws std::invalid_argument, saying what was expected.
  void (*apply)(Config& config, std::string_view value);
  std::string_view meaning;
};

std::span<const Setting> setting_table();

// Applies "name=value". Throws std::invalid_argument, quoting it.
void apply_setting(Config& config, std::string_view assignment);

}  // namespace midden::bench
