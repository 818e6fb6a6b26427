// Lox, the teaching language of Robert Nystrom's Crafting Interpreters, on Midden's public API.

#pragma once

#include <string>

#include "lox/natives.h"
#include "midden/config.h"

namespace lox {

inline constexpr int compile_error_status = 65;
inline constexpr int runtime_error_status = 70;

// Runs a program on a heap of its own, and returns its exit status.
int run(std::string source, Streams streams, midden::Config config = {});

}  // namespace lox
