// Draws the shadow heap's graph, in Graphviz's language.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace midden::repro {

struct Graph;

// One line, without its end. The objects that `evidence` names are marked, and always drawn. Of a
// big heap's other objects, only those nearest to them and to the roots are.
std::string draw_heap_graph(const Graph& graph, std::string_view caption,
                            std::span<const std::string> evidence);

}  // namespace midden::repro
