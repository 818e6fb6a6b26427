#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/process.h"

namespace midden::test {

// Has an author, and none of the user's own settings.
inline Command git_in(const std::filesystem::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"});
  return {"git", arguments, {"GIT_CONFIG_GLOBAL=/dev/null"}};
}

}  // namespace midden::test
