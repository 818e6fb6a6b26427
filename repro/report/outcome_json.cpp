#include "repro/report/outcome_json.h"

#include <nlohmann/json.hpp>

#include "repro/report/report.h"

namespace midden::repro {
namespace {

Finding finding_from(const Json& json) {
  Finding finding{.invariant = json.value("invariant", ""),
                  .signature = json.value("signature", ""),
                  .step = std::nullopt,
                  .cycle = json.value("cycle", ""),
                  .evidence = json.value("evidence", std::vector<std::string>{})};
  read_details(json, finding);
  if (const Json step = json.value("step", Json()); !step.is_null()) {
    finding.step = {step.at("thread").get<std::uint32_t>(), step.at("index").get<std::uint32_t>()};
  }
  return finding;
}

std::uint64_t digest_from(const Json& json, const char* key) {
  return std::stoull(json.value(key, "0"), nullptr, 16);
}

Outcome outcome_from(const Json& json) {
  Outcome outcome;
  if (const Json finding = json.value("finding", Json()); !finding.is_null()) {
    outcome.finding = finding_from(finding);
  }
  for (const Json& name : json.value("unmet", Json::array())) {
    if (const auto probe = probe_named(name.get<std::string>())) outcome.unmet.push_back(*probe);
  }
  outcome.exercise = exercise_from(json.value("exercise", Json::object()));
  outcome.probes = probes_from(json.value("probes", Json::object()));
  outcome.digest = digest_from(json, "digest");
  outcome.reads_digest = digest_from(json, "reads_digest");
  return outcome;
}

}  // namespace

Json json_of(const ProbeCounts& probes) {
  Json json;
  for (const ProbeInfo& info : probe_table) json[info.name] = probes[info.probe];
  return json;
}

Json json_of(const Exercise& exercise) {
  Json json;
  for (const auto& [key, member] : exercise_counters) json[key] = exercise.*member;
  return json;
}

Json json_of(const TimelineEvent& event) {
  Json stack = Json::array();
  for (const auto& [function, file, line] : event.stack)
    stack.push_back({{"function", function}, {"file", file}, {"line", line}});
  return {{"thread", event.thread},
          {"action", event.action},
          {"switch_to", event.switch_to.empty() ? Json() : Json(event.switch_to)},
          {"races", event.races},
          {"stack", stack}};
}

TimelineEvent timeline_event_from(const Json& json) {
  TimelineEvent event{
      .thread = json.at("thread"), .action = json.at("action"), .races = json.at("races")};
  if (!json.at("switch_to").is_null()) event.switch_to = json.at("switch_to");
  for (const Json& frame : json.at("stack"))
    event.stack.push_back({frame.at("function"), frame.at("file"), frame.at("line")});
  return event;
}

Json details_json(const Finding& finding) {
  Json json{{"tier", nullptr}, {"promise", nullptr}};
  if (finding.promise) {
    json["tier"] = name_of(info_of(*finding.promise).tier);
    json["promise"] = info_of(*finding.promise).name;
  }
  for (const auto& [allocated, live, resident, allowed] : finding.memory)
    json["memory"].push_back({allocated, live, resident, allowed});
  for (const TimelineEvent& event : finding.timeline) json["timeline"].push_back(json_of(event));
  if (!finding.timeline.empty()) json["racing_lines"] = racing_lines(finding.timeline);
  return json;
}

void read_details(const Json& json, Finding& finding) {
  const Json promise = json.value("promise", Json());
  finding.promise = promise.is_null() ? std::nullopt : promise_named(promise.get<std::string>());
  for (const Json& sample : json.value("memory", Json::array()))
    finding.memory.push_back({sample.at(0), sample.at(1), sample.at(2), sample.at(3)});
  for (const Json& event : json.value("timeline", Json::array()))
    finding.timeline.push_back(timeline_event_from(event));
}

Json json_of(const Finding& finding) {
  Json step;
  if (finding.step) step = {{"thread", finding.step->thread}, {"index", finding.step->step}};
  Json json{{"invariant", finding.invariant},
            {"signature", finding.signature},
            {"step", step},
            {"cycle", finding.cycle},
            {"evidence", finding.evidence}};
  json.update(details_json(finding));
  return json;
}

// Digests are strings because many readers of JSON keep only 53 bits of a number.
Json json_of(const Outcome& outcome) {
  Json unmet = Json::array();
  for (const Probe probe : outcome.unmet) unmet.push_back(name_of(probe));
  return {{"verdict", name_of(outcome.verdict())},
          {"finding", outcome.finding ? json_of(*outcome.finding) : Json()},
          {"judged", name_of(outcome.judged)},
          {"unmet", unmet},
          {"digest", print_digest(outcome.digest)},
          {"reads_digest", print_digest(outcome.reads_digest)},
          {"exercise", json_of(outcome.exercise)},
          {"probes", json_of(outcome.probes)}};
}

ProbeCounts probes_from(const Json& json) {
  ProbeCounts probes;
  for (const ProbeInfo& info : probe_table) {
    probes[info.probe] = json.value(info.name, std::uint64_t{0});
  }
  return probes;
}

Exercise exercise_from(const Json& json) {
  Exercise exercise;
  for (const auto& [key, member] : exercise_counters) {
    exercise.*member = json.value(key, std::uint64_t{0});
  }
  return exercise;
}

std::string print_outcome(const Outcome& outcome) { return print_json(json_of(outcome)); }

std::optional<Outcome> parse_outcome(std::string_view text) {
  try {
    return outcome_from(Json::parse(text));
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const std::logic_error&) {  // from a digest that is no number
    return std::nullopt;
  }
}

}  // namespace midden::repro
