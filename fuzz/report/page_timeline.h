#pragma once

#include <span>

#include "fuzz/report/html.h"
#include "repro/scenario/outcome.h"

namespace midden::fuzz {

// A table with a column for each thread, in which time runs down. Empty if there are no events.
Html timeline_figure(std::span<const repro::TimelineEvent> timeline);

}  // namespace midden::fuzz
