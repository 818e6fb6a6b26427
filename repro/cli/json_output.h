// What --json prints. docs/replay.md lists the keys, and none is ever removed or given a new
// meaning.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "repro/cli/replay.h"
#include "repro/minimize/minimize.h"

namespace midden::repro {

std::string replay_json(Verdict verdict, std::span<const Replay> replays, Flavour flavour);

std::string minimize_json(const ScenarioFile& input, const ScenarioFile& output,
                          const Minimized& result, Flavour flavour);
std::string graph_json(const ScenarioFile& file, const std::string& out, const Run& run,
                       Flavour flavour);
// For a file that gave nothing to minimise, or to draw.
std::string vacuous_json(const ScenarioFile& input, std::string_view reason, Flavour flavour);

}  // namespace midden::repro
