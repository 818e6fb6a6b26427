// Lines that several instruments' reports share. They go to stderr, and printing allocates nothing.

#pragma once

#include <optional>

#include "instruments/freed_object_log.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Prints a line such as "  it was Node (24 bytes) at 0x7f3a00041018", and then which cycle moved or
// freed the object.
void print_fate(const char* subject, const FreedObject& freed,
                const std::optional<Trigger>& trigger);

void print_trigger(const std::optional<Trigger>& trigger, platform::Symbols symbols);

inline platform::Symbols symbols_for(const Instruments& instruments) {
  return instruments.supervised ? platform::Symbols::raw : platform::Symbols::looked_up;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
