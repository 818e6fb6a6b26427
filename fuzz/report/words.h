// The phrases that the terminal's summary and the page share.

#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/folder/summary.h"
#include "fuzz/report/text.h"

namespace midden::fuzz {

// "PASS: no findings"
std::string describe_verdict(const Summary& summary);
// A sentence on what the soak lane tried, or nothing.
std::string describe_soaking(const Tally& total);
// "in 8h", "in 3m, when interrupted"
std::string describe_span(const Summary& summary);
// "commit 1a2b3c, with the uncommitted change in sources/0a1b2c3d.patch"
std::string describe_source(const Source& source);
// "97.0% of the 4,400 lines of the collector proper, and 84.0% of all 5,800 in gc/"
std::string describe_coverage(const LineCoverage& coverage);
std::vector<Source> sources_of(const Summary& summary);
// The names of the lanes that have had no part in the campaign, with commas between them.
std::string absent_lanes(const Summary& summary);

// "minimized.scn:7, minor #2", or less, or nothing.
std::string describe_place(const Case& found);
// "found by midgc after 3s, and seen 8 times; minimised from 63 to 2 steps"
std::string describe_discovery(const Case& found);
// Why the case cannot be relied on to replay. Empty if it can.
std::string_view describe_doubt(const Case& found);

struct TallyColumn {
  std::string_view heading;
  std::string (*cell)(const Tally&);
};
extern const std::array<TallyColumn, 6> tally_columns;

}  // namespace midden::fuzz
