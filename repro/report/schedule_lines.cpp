#include "repro/report/schedule_lines.h"

#include <nlohmann/json.hpp>

#include "repro/report/outcome_json.h"

namespace midden::repro {
namespace {

constexpr std::string_view schedule_prefix = "schedule ";

Json fields_of(const RankDraw& draw) { return {"rank", draw.threads, draw.chosen}; }

Json fields_of(const PlacedPreemption& placed) {
  const auto& [helper, point, turn] = placed.preemption;
  return {
      "preemption", placed.step.thread, placed.step.step, helper ? Json(*helper) : Json(), point,
      turn};
}

Json fields_of(const TimelineNote& note) {
  return {"note", note.preempted_at, note.time, note.word, json_of(note.event)};
}

}  // namespace

std::string print_schedule_line(const ScheduleLine& line) {
  const Json fields = std::visit([](const auto& each) { return fields_of(each); }, line);
  return std::string(schedule_prefix) + print_json(fields) + '\n';
}

std::optional<ScheduleLine> parse_schedule_line(std::string_view text) {
  if (!text.starts_with(schedule_prefix)) return std::nullopt;
  const Json fields = Json::parse(text.substr(schedule_prefix.size()));
  if (fields.at(0) == "rank") return RankDraw{fields.at(1), fields.at(2)};
  if (fields.at(0) == "note") {
    return TimelineNote{fields.at(1), fields.at(2), fields.at(3),
                        timeline_event_from(fields.at(4))};
  }
  PlacedPreemption placed{{fields.at(1), fields.at(2)},
                          {.point = fields.at(4), .turn = fields.at(5)}};
  if (!fields.at(3).is_null()) placed.preemption.helper = fields.at(3).get<std::uint32_t>();
  return placed;
}

}  // namespace midden::repro
