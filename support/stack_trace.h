// The stack traces in a sanitiser's report.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace midden::inline support {

struct Frame {
  std::string function;  // "Tracer::drain": no namespace of Midden's, templates or parameters
  std::string location;  // "gc/src/collect/tracer.h:80:7", or empty

  bool is_in_collector() const { return location.starts_with("gc/"); }
  bool is_in_midden() const { return is_in_collector() || location.starts_with("repro/"); }
};

struct StackTrace {
  std::string title;  // the line above it, such as "freed by thread T0 here:"
  std::vector<Frame> frames;
};

std::vector<StackTrace> find_stack_traces(std::span<const std::string_view> lines);

// A lambda goes by the name of the function that holds it.
std::string short_function_name(std::string_view demangled);

}  // namespace midden::inline support
