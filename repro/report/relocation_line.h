// How a runner hands a relocation event to its launcher. The lines are never stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "midden/relocation_events.h"

namespace midden::repro {

// A run's heaps count from 0, in the order of their creation.
enum class HeapNumber : std::uint32_t {};

struct HeapEvent {
  HeapNumber heap{};
  relocation::Event event;
};

// With the line's end.
std::string print_relocation_line(const HeapEvent& heard);
// Null for any other line.
std::optional<HeapEvent> parse_relocation_line(std::string_view line);

}  // namespace midden::repro
