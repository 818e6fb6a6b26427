// Motifs: short runs of steps that set up the situations in which collectors go wrong.
//
// Random steps would get there too, but one time in millions. A motif describes what a program
// does, and knows nothing of how the collector copes. Its parts vary, and stray steps fall between.

#pragma once

#include "fuzz/generator/writer.h"

namespace midden::fuzz {

// Adds a motif that suits the writer's target.
void add_motif(Writer& writer);

// A tree with every slot in use, so that the tracer finds work faster than it finishes it.
void add_thicket(Writer& writer, std::uint32_t most_objects);

// A collection of any kind and cause.
repro::Step draw_collection(Writer& writer);

}  // namespace midden::fuzz
