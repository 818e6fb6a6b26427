#include "repro/report/runner_lines.h"

#include <fmt/format.h>

#include <charconv>

#include "repro/report/outcome_json.h"
#include "support/json_adapters.h"
#include "support/raw_output.h"

namespace midden::repro {
namespace {

constexpr std::string_view relocation_prefix = "relocation";
constexpr std::string_view schedule_prefix = "schedule ";

// Takes a space and a hexadecimal number off the front of the line.
template <class Field>
bool take_field(std::string_view& line, Field& field) {
  if (!line.starts_with(' ')) return false;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data() + 1, line.data() + line.size(), value, 16);
  line.remove_prefix(static_cast<std::size_t>(end - line.data()));
  field = static_cast<Field>(value);
  return error == std::errc{};
}

// A schedule line is a JSON array, whose first element names its kind.
Json fields_of(const RankDraw& draw) { return {"rank", draw.threads, draw.chosen}; }

Json fields_of(const PlacedPreemption& placed) {
  const auto& [helper, point, turn] = placed.preemption;
  return {"preemption", placed.step.thread, placed.step.step, helper, point, turn};
}

Json fields_of(const TimelineNote& note) {
  return {"note", note.preempted_at, note.time, note.word, note.event};
}

}  // namespace

std::string print_relocation_line(const HeapEvent& heard) {
  const auto& [kind, helper, object, place, number] = heard.event;
  return fmt::format("{} {:x} {:x} {:x} {:x} {:x} {:x}\n", relocation_prefix,
                     fmt::underlying(heard.heap), fmt::underlying(kind), fmt::underlying(helper),
                     fmt::underlying(object), fmt::underlying(place), number);
}

std::optional<HeapEvent> parse_relocation_line(std::string_view line) {
  if (!line.starts_with(relocation_prefix)) return std::nullopt;
  line.remove_prefix(relocation_prefix.size());
  HeapEvent heard;
  auto& [kind, helper, object, place, number] = heard.event;
  const bool whole = take_field(line, heard.heap) && take_field(line, kind) &&
                     take_field(line, helper) && take_field(line, object) &&
                     take_field(line, place) && take_field(line, number);
  return whole ? std::optional(heard) : std::nullopt;
}

void send_schedule_line(const ScheduleLine& line) {
  const Json fields = std::visit([](const auto& each) { return fields_of(each); }, line);
  write_raw(STDOUT_FILENO, fmt::format("{}{}\n", schedule_prefix, print_json(fields)));
}

std::optional<ScheduleLine> parse_schedule_line(std::string_view text) {
  if (!text.starts_with(schedule_prefix)) return std::nullopt;
  const Json line = Json::parse(text.substr(schedule_prefix.size()));
  if (line.at(0) == "rank") return RankDraw{line.at(1), line.at(2)};
  if (line.at(0) == "note") return TimelineNote{line.at(1), line.at(2), line.at(3), line.at(4)};
  const auto helper = line.at(3).get<std::optional<std::uint32_t>>();
  return PlacedPreemption{{line.at(1), line.at(2)}, {helper, line.at(4), line.at(5)}};
}

}  // namespace midden::repro
