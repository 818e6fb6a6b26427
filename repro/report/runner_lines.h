// The lines that a runner prints for its launcher while it runs: heartbeats, relocation events and
// what the schedule did. Each line includes its newline. None is ever stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "midden/relocation_events.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/preemptions.h"
#include "repro/scenario/schedule_draws.h"

namespace midden::repro {

// A runner prints this when it starts, and then a few times a second while it makes progress.
inline constexpr std::string_view heartbeat_line = "alive\n";

// A run's heaps are numbered from 0, in the order of their creation.
enum class HeapNumber : std::uint32_t {};

struct HeapEvent {
  HeapNumber heap{};
  relocation::Event event;
};

std::string print_relocation_line(const HeapEvent& heard);
// Returns nothing for any other kind of line.
std::optional<HeapEvent> parse_relocation_line(std::string_view line);

// What to record of the schedule: the choices that would repeat the run, or its timeline.
enum class Recording : std::uint8_t { choices, timeline };

// Something that happened around a preemption. Notes do not arrive in the order of their times.
struct TimelineNote {
  std::uint64_t preempted_at = 0;  // the time of that preemption
  std::uint64_t time = 0;
  std::uint64_t word = 0;  // the address that was accessed, or zero
  TimelineEvent event;
};

using ScheduleLine = std::variant<RankDraw, PlacedPreemption, TimelineNote>;

// Writes the line to stdout at once, so that a crash cannot lose it.
void send_schedule_line(const ScheduleLine& line);
// Returns nothing for any other kind of line.
std::optional<ScheduleLine> parse_schedule_line(std::string_view text);

}  // namespace midden::repro
