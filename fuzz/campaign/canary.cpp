#include "fuzz/campaign/canary.h"

#include <fmt/core.h>

#include <thread>

#include "fuzz/campaign/triage.h"
#include "fuzz/folder/records.h"
#include "repro/runner/sabotage.h"

namespace midden::fuzz {
namespace {

using repro::Sabotage;

struct CanaryScript {
  Sabotage sabotage;
  std::string_view scenario;  // after its first line; empty if the lane draws its own
  std::string_view invariant;
};

constexpr std::string_view old_holds_young =
    "alloc r0 pair\nmajor\nalloc r1 leaf\nstore r0 0 r1\ndrop r1\nminor\n";

// Each calls on the detector that is the lane's reason to exist.
CanaryScript script_for(Lane lane) {
  switch (lane) {
    case Lane::midgc:
    case Lane::release: return {Sabotage::skipped_barrier, old_holds_young, "lost-object"};
    case Lane::lifecycle:
      return {Sabotage::stale_read, "alloc r0 pair\nminor\n", "use-after-poison"};
    case Lane::protection:
      return {Sabotage::unseen_stale_read, "heap protect-fromspace=on\nalloc r0 pair\nminor\n",
              "stale-read"};
    case Lane::tsan: return {Sabotage::race, "thread\nyield\nthread\nyield\n", "data-race"};
    case Lane::soak:
      return {Sabotage::hidden_root,
              "soak scale=64\nrepeat 10000\nalloc r0 bytes 1000\ndrop r0\nend\n", "over-footprint"};
    case Lane::properties: break;
  }
  return {Sabotage::skipped_barrier, "", "lost-object"};
}

// A lane that draws its own scenarios soon meets the sabotage, though not in every property.
constexpr std::uint64_t scenarios_to_draw = 10 * cases_per_batch;

std::optional<Death> run_canary_worker(Lane lane, const CanaryScript& script, const Site& site) {
  if (!script.scenario.empty()) {
    write_atomically(created(site.folder.corpus(lane)) / "canary.scn",
                     fmt::format("midden-scenario 1\n{}", script.scenario));
  }
  Worker worker({.lane = lane, .scenarios = script.scenario.empty() ? scenarios_to_draw : 1}, site);
  for (worker.watch(); !worker.has_ended(); worker.watch()) {
    site.supervision.while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::optional<Death> death = worker.conclude();
  if (death && death->trouble) throw error_of(site.build.worker(lane), *death->trouble);
  return death;
}

}  // namespace

std::optional<std::string> why_canary_was_missed(Lane lane, const Site& site) {
  const CanaryScript script = script_for(lane);
  const TemporaryFolder scratch(site.folder.work() / "canary");
  Site cage{Folder(scratch.path()), site.build, site.supervision};
  cage.supervision.environment.push_back(
      fmt::format("{}={}", repro::sabotage_variable, name_of(script.sabotage)));
  store_manifest(cage.folder);
  created(cage.folder.work());

  const std::optional<Death> death =
      retry_on_trouble([&] { return run_canary_worker(lane, script, cage); });
  if (!death) return fmt::format("its worker did not notice a {}", name_of(script.sabotage));
  if (!death->input) return "its worker died, and saved no input:\n" + death->log;

  std::vector<Case> cases;
  Triage(cage, cases).examine(*death, {});
  const Case stored = load_summary(cage.folder).cases.at(0);
  if (!stored.confirmed) return "the failure did not replay";
  if (stored.finding.invariant == script.invariant) return std::nullopt;
  return fmt::format("it reported {}, not {}", stored.signature(), script.invariant);
}

}  // namespace midden::fuzz
