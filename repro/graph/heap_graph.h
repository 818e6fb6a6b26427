// Draws the shadow heap's graph in Graphviz's DOT language.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace midden::repro {

struct Graph;

// Returns the drawing as one line, with no newline. The objects that `evidence` names are
// highlighted, and are always drawn with a path from a root. Similar objects share a box.
std::string draw_heap_graph(const Graph& graph, std::string_view caption,
                            std::span<const std::string> evidence);

}  // namespace midden::repro
