// What passes between a runner and its sanitiser's runtime. The labels give the reserved names.

#pragma once

#include <cstddef>

namespace midden::repro {

// Each sanitiser calls its own as it starts.
const char* asan_options() asm("__asan_default_options");
const char* ubsan_options() asm("__ubsan_default_options");
const char* tsan_options() asm("__tsan_default_options");

// Null in the release flavour.
[[gnu::weak]] void set_death_callback(void (*callback)()) asm("__sanitizer_set_death_callback");
[[gnu::weak]] void symbolize_pc(void* return_address, const char* format, char* text,
                                std::size_t capacity) asm("__sanitizer_symbolize_pc");

}  // namespace midden::repro
