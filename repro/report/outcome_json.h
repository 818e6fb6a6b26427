// Outcomes as JSON: how a runner hands one to its launcher, and the parts of every tool's --json.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "repro/scenario/outcome.h"
#include "support/json.h"

namespace midden::repro {

Json json_of(const ProbeCounts& probes);  // {name: count}, zeros included
Json json_of(const Exercise& exercise);
Json json_of(const TimelineEvent& event);
Json json_of(const Finding& finding);
Json json_of(const Outcome& outcome);

// The keys that every JSON form of a finding has: "tier", "promise", and "memory" or
// "timeline" if it has one.
Json details_json(const Finding& finding);
void read_details(const Json& json, Finding& finding);

TimelineEvent timeline_event_from(const Json& json);

// By name: absent keys are zero, and unknown ones are ignored.
ProbeCounts probes_from(const Json& json);
Exercise exercise_from(const Json& json);

std::string print_outcome(const Outcome& outcome);
// Absent keys keep their defaults. Null if the text is not an outcome.
std::optional<Outcome> parse_outcome(std::string_view text);

}  // namespace midden::repro
