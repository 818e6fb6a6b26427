// Pairs of steps for two threads, which meet in the same part of the heap's shared state.

#pragma once

#include <cstddef>

#include "fuzz/generator/writer.h"

namespace midden::fuzz {

// Writes what the step needs, but not the step.
repro::Step draw_contested_step(Writer& writer);

// Does what another thread is halfway through, or the like, to the same object or to another.
void race_with(repro::Step rival, Writer& writer);

// Real threads keep to no turns, and TSan sees a race only if no lock happens to come between its
// two halves. Signals put one straight after the other, and order nothing that TSan can see.
void add_back_to_back(Writer& writer, std::size_t first, std::size_t second);

}  // namespace midden::fuzz
