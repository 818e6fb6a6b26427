// Finds and parses the stack traces in a sanitiser's report.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace midden::inline support {

struct Frame {
  std::string function;  // such as "Tracer::drain"; see short_function_name()
  std::string location;  // "gc/src/collect/tracer.h:80:7", or empty

  bool operator==(const Frame&) const = default;
  bool is_in_collector() const { return location.starts_with("gc/"); }
  bool is_in_midden() const { return is_in_collector() || location.starts_with("repro/"); }
};

struct StackTrace {
  std::string title;  // the line above it, such as "freed by thread T0 here:"
  std::vector<Frame> frames;
};

// Returns nothing if the line is not a frame.
std::optional<Frame> parse_frame(std::string_view line);
std::vector<StackTrace> find_stack_traces(std::span<const std::string_view> lines);

// Removes Midden's namespaces, template arguments, parameters and the return type. A lambda gets
// the name of the function that contains it.
std::string short_function_name(std::string_view demangled);

}  // namespace midden::inline support
