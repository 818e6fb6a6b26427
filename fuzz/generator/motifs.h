// Motifs: short runs of steps that set up the situations in which collectors go wrong.
//
// Random steps would reach these situations only once in millions of tries. A motif describes what
// a program does, and does not depend on how the collector handles it. Its details are drawn at
// random, and unrelated steps are sometimes mixed in.

#pragma once

#include "fuzz/generator/writer.h"

namespace midden::fuzz {

// Adds a motif that suits the writer's target.
void add_motif(Writer& writer);

// Adds a wide tree with a child in every slot, and a collection. In such a tree, the tracer finds
// new work faster than it finishes it.
void add_thicket(Writer& writer, std::uint32_t most_objects);

// Returns a step that causes a collection, by requesting one or by using up the nursery budget.
repro::Step draw_collection(Writer& writer);

}  // namespace midden::fuzz
