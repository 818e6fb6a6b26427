// Presents a campaign's summary: as text for a terminal, as an HTML page, or as JUnit test cases.

#pragma once

#include "fuzz/folder/build.h"
#include "support/junit.h"

namespace midden::fuzz {

// The status line of a running campaign, without a newline. `planned` is the time that the current
// run is to take.
std::string describe_progress(const Summary& summary, std::optional<Seconds> planned);

// Several lines on one bug: its signature, its evidence and the command that replays it.
std::string describe_bug(const Bug& bug);

// The whole report: each bug, then what was exercised, and the verdict on the last line.
std::string describe_summary(const Summary& summary, const std::filesystem::path& page);

// A self-contained HTML page without scripts. It holds enough to act on each bug without the
// folder. If a case was stored without a graph of its heap, `build` replays it to draw one.
std::string print_page(const Summary& summary, const Build& build);

// A test case for each bug, and one for each lane that found none. The worst result among them
// always equals the summary's verdict.
TestSuite test_suite_of(const Summary& summary);

}  // namespace midden::fuzz
