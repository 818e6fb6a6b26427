// The options with which the suite's programs start their sanitisers.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midden::inline support {

// Options that make a sanitiser print its frames in the form that Symbolizer reads.
inline constexpr std::string_view raw_frames = "symbolize=0:stack_trace_format='    #%n (%m+%o)'";

// Returns entries for Command::environment that give a child these options and none that it would
// inherit. An inherited option could turn a detector off, suppress its report or redirect it.
std::vector<std::string> sanitizer_environment(std::string_view asan_options,
                                               std::string_view tsan_options);

// Tells the user, on stderr, which of their sanitiser variables the children will not see.
void say_ignored_sanitizer_variables();

}  // namespace midden::inline support
