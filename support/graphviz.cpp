#include "support/graphviz.h"

#include <system_error>

#include "support/process.h"

namespace midden::inline support {

std::string render_graph(std::string_view graph, std::string_view format) {
  try {
    return output_of(
        {.program = "dot", .arguments = {"-T" + std::string(format)}, .input = std::string(graph)},
        std::chrono::minutes(1));
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::string(error.what()) + "; it comes with the package graphviz");
  }
}

}  // namespace midden::inline support
