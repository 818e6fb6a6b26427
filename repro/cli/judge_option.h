// Adds the --judge option, which every tool that runs scenarios takes.

#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "repro/scenario/promise.h"

namespace midden::repro {

template <class Destination>
void add_judge_option(CLI::App& command, Destination& judged) {
  const std::vector<std::string> names(tier_names.begin(), tier_names.end());
  command
      .add_option_function<std::string>(
          "--judge",
          [&judged](const std::string& name) { judged = tier_named(name).value_or(Tier::midden); },
          "Judge only up to this tier: safety, promises or midden (the default)")
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->option_text("TIER");
}

}  // namespace midden::repro
