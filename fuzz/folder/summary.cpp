#include "fuzz/folder/summary.h"

#include <algorithm>
#include <iterator>

namespace midden::fuzz {
namespace {

// Each lane has a subject of its own, beyond collecting and moving.
std::optional<std::string_view> missed_subject(Lane lane, const Tally& tally) {
  const auto unless = [](std::uint64_t count, std::string_view shortfall) {
    return count == 0 ? std::optional(shortfall) : std::nullopt;
  };
  switch (lane) {
    case Lane::midgc:
      return unless(tally.exercise.switches_in_pauses, "never switched threads inside a pause");
    case Lane::lifecycle:
      return unless(tally.probes[Probe::finalizer_dropped_at_teardown] +
                        tally.probes[Probe::destructor_at_teardown] +
                        tally.probes[Probe::handle_outlived_heap],
                    "never destroyed a heap with work pending");
    case Lane::protection: return unless(tally.probes[Probe::pages_retired], "retired no page");
    case Lane::tsan:
      return unless(tally.probes[Probe::mutator_parked], "never stopped one thread for another");
    case Lane::release: return unless(tally.probes[Probe::nursery_full], "never filled a nursery");
    case Lane::soak:
      if (tally.exercise.footprint_trials == 0)
        return "could not have broken the promise of footprint";
      if (tally.exercise.release_trials == 0) return "could not have broken the promise of release";
      return unless(tally.exercise.work_trials, "could not have broken the promise of work");
    case Lane::properties: break;
  }
  return unless(tally.properties_held, "finished no property");
}

// A canary vouches for the scenarios of its own run, so that of a run which had none gives way.
Canary joint_canary(const LaneSummary& a, const LaneSummary& b) {
  const auto weight = [](const LaneSummary& lane) {
    return std::pair(lane.tally.scenarios != 0 && lane.canary != Canary::not_run, lane.canary);
  };
  return std::max(weight(a), weight(b)).second;
}

}  // namespace

std::optional<std::string_view> LaneSummary::shortfall() const {
  if (canary == Canary::missed) return "missed its canary";
  if (tally.scenarios == 0) return "ran no scenario";
  if (tally.exercise.collections() == 0) return "ran no collection";
  if (tally.exercise.objects_moved == 0) return "moved no object";
  return missed_subject(lane, tally);
}

std::size_t LineCoverage::lines() const {
  std::size_t sum = 0;
  for (const auto& [name, file] : files) sum += file.lines;
  return sum;
}

std::size_t LineCoverage::covered() const {
  std::size_t sum = 0;
  for (const auto& [name, file] : files) sum += file.covered();
  return sum;
}

LineCoverage LineCoverage::of_collector_proper() const {
  LineCoverage proper = *this;
  for (const std::string_view prefix :
       {"gc/src/instruments/", "gc/src/platform/call_stack.", "gc/src/platform/signals.",
        // Coverage is taken on fibers, which neither fork nor end.
        "gc/src/mutator/fork", "gc/src/mutator/thread_exit."}) {
    std::erase_if(proper.files, [&](const auto& file) { return file.first.starts_with(prefix); });
  }
  return proper;
}

Seconds Summary::elapsed() const {
  Seconds sum{};
  for (const RunRecord& run : runs) sum += run.elapsed;
  return sum;
}

std::vector<LaneSummary> Summary::lanes() const {
  std::vector<LaneSummary> sums;
  for (const RunRecord& run : runs) {
    for (const LaneSummary& part : run.lanes) {
      auto sum = std::ranges::lower_bound(sums, part.lane, {}, &LaneSummary::lane);
      if (sum == sums.end() || sum->lane != part.lane) sum = sums.insert(sum, {.lane = part.lane});
      sum->canary = joint_canary(*sum, part);
      sum->tally += part.tally;
      sum->features = std::max(sum->features, part.features);
    }
  }
  return sums;
}

Tally Summary::total() const {
  Tally sum;
  for (const LaneSummary& lane : lanes()) sum += lane.tally;
  return sum;
}

repro::Tier Summary::judged() const {
  return runs.empty() ? repro::Tier::midden : std::ranges::min(runs, {}, &RunRecord::judged).judged;
}

std::vector<Sample> Summary::history() const {
  std::vector<Sample> samples;
  Sample before;
  for (const RunRecord& run : runs) {
    for (const Sample& own : run.history) {
      before.probes_fired = std::max(before.probes_fired, own.probes_fired);
      before.features = std::max(before.features, own.features);
      samples.push_back({before.at + own.at, before.collections + own.collections,
                         before.probes_fired, before.features});
    }
    before.at += run.elapsed;
    for (const LaneSummary& lane : run.lanes) {
      before.collections += lane.tally.exercise.collections();
    }
  }
  return samples;
}

std::vector<std::string> Summary::missing_parts() const {
  std::vector<std::string> names;
  for (const UnfinishedPart& part : unfinished_parts) {
    if (!part.is_merged) names.push_back(part.name);
  }
  return names;
}

Verdict Summary::verdict() const {
  if (!cases.empty() || unexamined != 0) return Verdict::fail;
  if (!missing_parts().empty()) return Verdict::vacuous;
  const std::vector<LaneSummary> sums = lanes();
  const bool vacuous = sums.empty() || std::ranges::any_of(sums, [](const LaneSummary& lane) {
                         return lane.shortfall().has_value();
                       });
  return vacuous ? Verdict::vacuous : Verdict::pass;
}

std::vector<ProbeInfo> silent_probes(const Tally& tally) {
  std::vector<ProbeInfo> silent;
  std::ranges::copy_if(probe_table, std::back_inserter(silent),
                       [&](const ProbeInfo& info) { return tally.probes[info.probe] == 0; });
  return silent;
}

}  // namespace midden::fuzz
