#include "repro/launch/graphviz.h"

#include <system_error>

#include "repro/launch/process.h"

namespace midden::repro {

std::string render_graph(std::string_view graph, std::string_view format) {
  try {
    return output_of(
        {.program = "dot", .arguments = {"-T" + std::string(format)}, .input = std::string(graph)},
        std::chrono::minutes(1));
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::string(error.what()) + "; it comes with the package graphviz");
  }
}

}  // namespace midden::repro
