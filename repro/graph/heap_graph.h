// Draws the shadow heap's graph, in Graphviz's language.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace midden::repro {

struct Graph;

// One line, without its end. The objects that `evidence` names are marked, and always drawn with
// a way to them from a root. Like objects share a box.
std::string draw_heap_graph(const Graph& graph, std::string_view caption,
                            std::span<const std::string> evidence);

}  // namespace midden::repro
