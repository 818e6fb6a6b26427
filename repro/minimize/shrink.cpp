#include "repro/minimize/shrink.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "repro/minimize/passes/passes.h"
#include "repro/minimize/search.h"

namespace midden::repro {
namespace {

using Pass = void (*)(Search&);
using namespace passes;

// A run of the collector costs far more than anything done here, so passes come in tiers by what
// they gain for each run, and a tier is tried only when those before it have nothing left to gain.
constexpr auto cutting = std::to_array<Pass>({
    delete_threads,
    drop_randomness,
    list_change_points,
    delete_preemptions,
    unwrap_loops,
    delete_runs,
    restore_defaults,
    simplify_faults,
});
constexpr auto rewriting = std::to_array<Pass>({
    merge_threads,
    lighten_ops,
    simplify_root_kinds,
    simplify_choices,
    shrink_numbers,
    draw_preemptions,
});
constexpr auto searching = std::to_array<Pass>({
    delete_rounds,
    delete_preemption_pairs,
    replace_runs_by_collections,
    replace_ballast_by_minor,
    delete_by_sharing_roots,
    delete_and_advance_faults,
    delete_and_reschedule,
    delete_pairs,
});
// These open no way for the others, so they run once.
constexpr auto polishing = std::to_array<Pass>({approach_defaults, renumber_roots});

bool run_all(std::span<const Pass> tier, Search& search) {
  const std::uint64_t before = search.successes();
  for (const Pass pass : tier) pass(search);
  return search.successes() > before;
}

bool run_until_one_gains(std::span<const Pass> tier, Search& search) {
  return std::ranges::any_of(tier, [&](const Pass& pass) { return run_all({&pass, 1}, search); });
}

}  // namespace

Scenario shrink(Scenario scenario, const Predicate& still_fails, Flavour flavour,
                const Recorder& record) {
  Search search(std::move(scenario), still_fails, flavour, record);
  // The searches look for cycles, faults and schedules, on none of which a soak turns.
  const bool searches = !search.best().is_soak();
  while (run_all(cutting, search) || run_all(rewriting, search) ||
         (searches && run_until_one_gains(searching, search))) {
  }
  run_all(polishing, search);
  return search.best();
}

}  // namespace midden::repro
