// Converts outcomes to and from JSON. A runner hands its outcome to its launcher in this form, and
// every tool's --json output is built from the same parts.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "repro/scenario/outcome.h"
#include "support/json.h"

namespace midden::repro {

Json json_of(const ProbeCounts& probes);  // {name: count}, zeros included
Json json_of(const Exercise& exercise);
Json json_of(const Finding& finding);
Json json_of(const Outcome& outcome);

// Write and read the keys that every JSON form of a finding shares: "tier" and "promise", and also
// "memory" or "timeline" if the finding has one.
Json details_json(const Finding& finding);
void read_details(const Json& json, Finding& finding);

void to_json(Json& json, const TimelineEvent& event);
void from_json(const Json& json, TimelineEvent& event);

// These match counters by name. An absent key reads as zero, and an unknown one is ignored.
ProbeCounts probes_from(const Json& json);
Exercise exercise_from(const Json& json);

std::string print_outcome(const Outcome& outcome);
// Returns nothing if the text is not an outcome. Absent keys keep their defaults.
std::optional<Outcome> parse_outcome(std::string_view text);

}  // namespace midden::repro
