// The options with which each sanitiser starts. It looks for them under a reserved name, which the
// assembler labels give. Nothing is suppressed.

#define MIDDEN_COMMON_OPTIONS \
  "halt_on_error=1:handle_abort=1:handle_sigill=1:external_symbolizer_path='" MIDDEN_SYMBOLIZER "'"

namespace midden::repro {

const char* asan_options() asm("__asan_default_options");
const char* ubsan_options() asm("__ubsan_default_options");
const char* tsan_options() asm("__tsan_default_options");

// Finding uses after return would give every fiber a second, fake stack.
const char* asan_options() { return MIDDEN_COMMON_OPTIONS ":detect_stack_use_after_return=0"; }
const char* ubsan_options() { return "print_stacktrace=1"; }
const char* tsan_options() { return MIDDEN_COMMON_OPTIONS ":atexit_sleep_ms=0"; }

}  // namespace midden::repro
