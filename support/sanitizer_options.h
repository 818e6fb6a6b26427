// The options with which the suite's programs start their sanitisers.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midden::inline support {

// Options that make a sanitiser print its frames in the form that Symbolizer reads.
inline constexpr std::string_view raw_frames = "symbolize=0:stack_trace_format='    #%n (%m+%o)'";

// For Command::environment: these options, and none that were inherited. An inherited one could
// turn a detector off, suppress its report, or send that elsewhere.
std::vector<std::string> sanitizer_environment(std::string_view asan_options,
                                               std::string_view tsan_options);

// Names on stderr those of this process's variables that the above keeps from a child.
void say_ignored_sanitizer_variables();

}  // namespace midden::inline support
