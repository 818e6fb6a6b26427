#include "support/sanitizer_options.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "support/spawn.h"

namespace midden::inline support {

std::vector<std::string> sanitizer_environment(std::string_view asan_options,
                                               std::string_view tsan_options) {
  // The last two are unset because ASan and TSan also take general options from them.
  return {fmt::format("ASAN_OPTIONS={}", asan_options),
          fmt::format("TSAN_OPTIONS={}", tsan_options), "UBSAN_OPTIONS", "LSAN_OPTIONS"};
}

void say_ignored_sanitizer_variables() {
  for (const std::string& entry : sanitizer_environment("", "")) {
    const std::string name(name_of_variable(entry));
    if (std::getenv(name.c_str()) == nullptr) continue;
    std::fprintf(stderr, "ignoring %s in the environment\n", name.c_str());
  }
}

}  // namespace midden::inline support
