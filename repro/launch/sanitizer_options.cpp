#include "repro/launch/sanitizer_options.h"

#include <fmt/core.h>

#include <cstdlib>

#include "repro/launch/spawn.h"

namespace midden::repro {

std::vector<std::string> sanitizer_environment(std::string_view asan_options,
                                               std::string_view tsan_options) {
  // ASan and TSan read the last two as well, and take general options from them.
  return {fmt::format("ASAN_OPTIONS={}", asan_options),
          fmt::format("TSAN_OPTIONS={}", tsan_options), "UBSAN_OPTIONS", "LSAN_OPTIONS"};
}

std::vector<std::string> ignored_sanitizer_variables() {
  std::vector<std::string> names;
  for (const std::string& entry : sanitizer_environment("", "")) {
    std::string name(name_of_variable(entry));
    if (std::getenv(name.c_str()) != nullptr) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace midden::repro
