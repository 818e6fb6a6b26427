// The functions that a runner and its sanitiser's runtime call in each other. The asm labels give
// them the reserved names that the runtime uses.

#pragma once

#include <cstddef>

namespace midden::repro {

// Each sanitiser calls its own function at startup, to get its default options.
const char* asan_options() asm("__asan_default_options");
const char* ubsan_options() asm("__ubsan_default_options");
const char* tsan_options() asm("__tsan_default_options");

// These two are null in the release flavour, which has no sanitiser.
[[gnu::weak]] void set_death_callback(void (*callback)()) asm("__sanitizer_set_death_callback");
[[gnu::weak]] void symbolize_pc(void* return_address, const char* format, char* text,
                                std::size_t capacity) asm("__sanitizer_symbolize_pc");

}  // namespace midden::repro
