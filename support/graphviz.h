#pragma once

#include <string>
#include <string_view>

namespace midden::inline support {

// Lays out a graph with Graphviz's `dot`, in one of its formats, such as "svg". Throws
// std::runtime_error if `dot` is missing or refuses the graph.
std::string render_graph(std::string_view graph, std::string_view format);

}  // namespace midden::inline support
