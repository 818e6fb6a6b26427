#include "fuzz/stress/environment.h"

#include <fmt/core.h>

#include <cstdlib>

#include "repro/report/report.h"

namespace midden::stress {
namespace {

// The later of two options wins. The others stay, as the program may not start without them.
void override_options(const char* variable, const char* options) {
  const char* const inherited = std::getenv(variable);
  if (inherited != nullptr) setenv(variable, fmt::format("{}:{}", inherited, options).c_str(), 1);
}

}  // namespace

void clean_environment() {
  for (const char* const name :
       {"MIDDEN_ZEAL", "MIDDEN_ZEAL_AT", "MIDDEN_ZEAL_STALL_NS", "MIDDEN_SEED",
        "MIDDEN_PROTECT_FROMSPACE", "MIDDEN_VERIFY", "MIDDEN_REQUIRE", "MIDDEN_TRACE"}) {
    unsetenv(name);
  }
  for (const char* const name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    override_options(name, "log_path=stderr");
  }
  override_options("TSAN_OPTIONS", "log_path=stderr:report_bugs=1");
}

std::vector<std::string> inherited_heap_settings() {
  std::vector<std::string> assignments;
  for (const char* const name : {"MIDDEN_NURSERY_MB", "MIDDEN_HEAP_LIMIT_MB", "MIDDEN_HELPERS"}) {
    if (const char* const value = std::getenv(name)) {
      assignments.push_back(fmt::format("{}={}", name, shell_word(value)));
    }
  }
  return assignments;
}

}  // namespace midden::stress
