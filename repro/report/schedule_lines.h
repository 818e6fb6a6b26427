// The lines in which a runner tells its launcher what the schedule did. Each is written as soon as
// it is known, so that a crash loses none.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "repro/scenario/outcome.h"
#include "repro/scenario/preemptions.h"
#include "repro/scenario/schedule_draws.h"

namespace midden::repro {

// What to record: the choices that would repeat the run, or its timeline.
enum class Recording : std::uint8_t { choices, timeline };

// Something that happened around a preemption. Notes do not come in the order of time.
struct TimelineNote {
  std::uint64_t preempted_at = 0;  // the time of that preemption
  std::uint64_t time = 0;
  std::uint64_t word = 0;  // the address for which the action's last word stands, or zero
  TimelineEvent event;
};

using ScheduleLine = std::variant<RankDraw, PlacedPreemption, TimelineNote>;

// With its end.
std::string print_schedule_line(const ScheduleLine& line);
// Null for any other line.
std::optional<ScheduleLine> parse_schedule_line(std::string_view text);

}  // namespace midden::repro
