// Scenarios on disk.

#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "repro/scenario/text.h"

namespace midden::repro {

// Something that the user gave cannot be used. The message reads "file:line: cause".
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A scenario that is well formed and within the limits.
struct ScenarioFile : ParsedScenario {
  std::string name;  // as messages should give it
  std::string text;
};

// These throw InputError.
void write_text(const std::filesystem::path& path, std::string_view text);
ScenarioFile load_scenario(const std::filesystem::path& path);
ScenarioFile scenario_from_text(std::string name, std::string text);
// Each line of `comment` heads the file, behind a `#`.
ScenarioFile save_scenario(const std::filesystem::path& path, const Scenario& scenario,
                           std::string_view comment = {});

}  // namespace midden::repro
