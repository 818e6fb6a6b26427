#include "fuzz/campaign/plan.h"

#include <algorithm>

#include "support/cores.h"

namespace midden::fuzz {
namespace {

bool is_continued_by(const Agenda& unfinished, const Agenda& asked) {
  return (!asked.time || asked.time == unfinished.time) &&
         (!asked.scenarios || asked.scenarios == unfinished.scenarios);
}

// Those that the folder has had so far. For a new folder, those that the time is enough for.
std::vector<Lane> default_lanes(const Agenda& asked, const Summary& so_far) {
  std::vector<Lane> lanes;
  for (const LaneSummary& earlier : so_far.lanes()) lanes.push_back(earlier.lane);
  if (!lanes.empty()) return lanes;
  for (const LaneInfo& info : lane_table) {
    if (is_quick(info.lane) || asked.time >= time_for_all_lanes) lanes.push_back(info.lane);
  }
  return lanes;
}

void leave_out_soak(std::vector<Lane>& lanes, bool were_chosen) {
  const bool was_meant = were_chosen && lanes.size() != lane_table.size();
  if (std::erase(lanes, Lane::soak) == 0 || !(was_meant || lanes.empty())) return;
  throw std::runtime_error("the soak lane judges the promises, which --judge safety leaves out");
}

}  // namespace

Agenda settle_agenda(Agenda asked, const std::optional<Agenda>& unfinished, const Summary& so_far,
                     std::chrono::seconds idle_time) {
  if (!asked.judged && unfinished) asked.judged = unfinished->judged;
  const bool chose_lanes = !asked.lanes.empty();
  if (asked.lanes.empty() && unfinished) asked.lanes = unfinished->lanes;
  if (asked.lanes.empty()) asked.lanes = default_lanes(asked, so_far);
  if (asked.judged == repro::Tier::safety) leave_out_soak(asked.lanes, chose_lanes);
  if (unfinished && is_continued_by(*unfinished, asked)) {
    Agenda agenda = *unfinished;
    agenda.lanes = std::move(asked.lanes);
    agenda.judged = asked.judged;
    agenda.stop_at_first = agenda.stop_at_first || asked.stop_at_first;
    return agenda;
  }
  if (!asked.time && !asked.scenarios) asked.time = idle_time;
  asked.time_before = so_far.elapsed();
  asked.scenarios_before = so_far.total().scenarios;
  return asked;
}

Limits settle_limits(const Limits& asked, const Limits& stored) {
  const auto either = [&](auto limit) { return asked.*limit ? asked.*limit : stored.*limit; };
  return {either(&Limits::jobs), either(&Limits::worker_memory_bytes),
          either(&Limits::min_free_disk_bytes)};
}

Resources resources_within(const Limits& limits) {
  const Resources usual;
  return {limits.jobs.value_or(usable_cores()),
          limits.worker_memory_bytes.value_or(usual.worker_memory_bytes),
          limits.min_free_disk_bytes.value_or(usual.min_free_disk_bytes)};
}

Plan plan_the_rest(const Agenda& agenda, const Summary& so_far, Resources resources,
                   std::uint32_t seed) {
  Plan plan{.lanes = agenda.lanes,
            .stop_at_first = agenda.stop_at_first,
            .judged = agenda.judged.value_or(repro::Tier::midden),
            .resources = resources,
            .seed = seed};
  if (agenda.time) {
    plan.time = std::clamp<Seconds>(*agenda.time - (so_far.elapsed() - agenda.time_before), {},
                                    *agenda.time);
  }
  if (agenda.scenarios) {
    const std::uint64_t total = so_far.total().scenarios;
    const std::uint64_t done = total - std::min(total, agenda.scenarios_before);
    plan.scenarios = *agenda.scenarios - std::min(done, *agenda.scenarios);
  }
  return plan;
}

}  // namespace midden::fuzz
