#pragma once

#include <string>
#include <system_error>

#include "support/process.h"

namespace midden::inline support {

// Lays out a graph with Graphviz's `dot`, in one of its formats, such as "svg". Throws
// std::runtime_error if `dot` is missing or refuses the graph.
inline std::string render_graph(const std::string& graph, const std::string& format) try {
  return output_of({.program = "dot", .arguments = {"-T" + format}, .input = graph},
                   std::chrono::minutes(1));
} catch (const std::system_error& error) {
  throw std::runtime_error(std::string(error.what()) + "; it comes with the package graphviz");
}

}  // namespace midden::inline support
