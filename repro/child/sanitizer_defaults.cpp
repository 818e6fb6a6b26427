// The options with which each sanitiser starts. Nothing is suppressed.

#include "repro/child/sanitizer_interface.h"

#define MIDDEN_COMMON_OPTIONS \
  "halt_on_error=1:handle_abort=1:handle_sigill=1:external_symbolizer_path='" MIDDEN_SYMBOLIZER "'"

namespace midden::repro {

// Detecting use after return is off, because it would give every fiber a second, fake stack.
const char* asan_options() { return MIDDEN_COMMON_OPTIONS ":detect_stack_use_after_return=0"; }
const char* ubsan_options() { return "print_stacktrace=1"; }
const char* tsan_options() { return MIDDEN_COMMON_OPTIONS ":atexit_sleep_ms=0"; }

}  // namespace midden::repro
