#include "bench/rows/table.h"

#include <algorithm>
#include <array>

#include "bench/rows/workloads.h"

namespace midden::bench {
namespace {

bool ran(const Measurement& run, Collection kind) {
  return std::ranges::count(run.cycles, kind, &CycleStats::kind) != 0;
}

bool fired(const Measurement& run, Probe probe) { return run.probes && (*run.probes)[probe] != 0; }

constexpr Subject minor_ran{"a minor ran",
                            [](const Measurement& run) { return ran(run, Collection::minor); }};

constexpr Subject minor_met_live_data{
    "a minor found half a MiB alive", [](const Measurement& run) {
      return std::ranges::any_of(run.cycles, [](const CycleStats& cycle) {
        return cycle.kind == Collection::minor && cycle.survived_bytes >= mib / 2;
      });
    }};

constexpr Subject nursery_nearly_filled{"15 MiB were allocated", [](const Measurement& run) {
                                          if (!run.heap_at_end) return false;
                                          std::size_t bytes = run.heap_at_end->young_bytes +
                                                              run.heap_at_end->old_bytes;
                                          for (const CycleStats& cycle : run.cycles)
                                            bytes += cycle.input_bytes - cycle.survived_bytes;
                                          return bytes >= 15 * mib;
                                        }};

constexpr Subject shared_major{"mutators parked and a major ran", [](const Measurement& run) {
                                 return fired(run, Probe::mutator_parked) &&
                                        ran(run, Collection::major);
                               }};

constexpr Subject backing_fell{
    "backing fell to within a quarter of the live size", [](const Measurement& run) {
      return run.heap_at_end && run.heap_at_end->backed_bytes <= run.heap_at_end->old_bytes * 5 / 4;
    }};

constexpr Subject large_objects_died{"large objects were freed", [](const Measurement& run) {
                                       return fired(run, Probe::large_freed);
                                     }};

constexpr Subject weak_order_ran{
    "weak references were cleared, finalizers ran and ephemerons waited",
    [](const Measurement& run) {
      return fired(run, Probe::weak_cleared) && fired(run, Probe::finalizer_ran) &&
             fired(run, Probe::ephemeron_woken);
    }};

constexpr auto all_rows = std::to_array<Row>({
    {"retain", "promotion", workloads::retain, minor_met_live_data,
     "3M records of 64 bytes pushed onto one doubling array; all kept"},
    {"retain1", "promotion", workloads::retain1, minor_met_live_data, "retain, with 1M records"},
    {"retain_wide", "promotion", workloads::retain_wide, minor_met_live_data,
     "retain, with records of 104 bytes"},
    {"retain_wide1", "promotion", workloads::retain_wide1, minor_met_live_data,
     "retain_wide, with 1M records"},
    {"deeplist", "promotion", workloads::deeplist, minor_met_live_data,
     "one linked list of 3M nodes; all kept"},
    {"churn_alloc", "promotion", workloads::churn_alloc, minor_ran,
     "20,000 times, push 1,000 two-number records onto a fresh array and drop it"},
    {"push_cls", "promotion", workloads::push_cls, minor_ran,
     "churn_alloc, with records that refer to one class object"},
    {"asyncpipe", "promotion", workloads::asyncpipe, nursery_nearly_filled,
     "15.5 MiB of chained promises; three quarters kept"},
    {"phase_flip", "promotion", workloads::phase_flip, minor_met_live_data,
     "retain1, dropped, then churn_alloc; three times"},
    {"live_prefix", "promotion", workloads::live_prefix, minor_met_live_data,
     "keeps 2 MiB, then churn_alloc"},
    {"interp", "promotion", workloads::interp, minor_ran, "Lox: a tree-walking evaluator"},
    {"iso_miss", "promotion", workloads::iso_miss, minor_ran,
     "Lox: recursive calls that build strings"},

    {"ephemeral", "pause", workloads::ephemeral, minor_ran,
     "rounds of 24,576 two-object items; none kept"},
    {"mixed", "pause", workloads::mixed, minor_ran, "keeps 1 item in 16 for two rounds"},
    {"high_survival", "pause", workloads::high_survival, minor_ran,
     "keeps 1 item in 2 for eight rounds"},
    {"shared", "pause", workloads::shared, shared_major,
     "mixed, on three mutators that exchange items and turn over 128 MiB of old data",
     Mutators::many},
    {"shared8", "pause", workloads::shared8, shared_major, "the work of shared, on eight mutators",
     Mutators::many},
    {"compaction", "pause", workloads::compaction, backing_fell,
     "builds 256 MiB, keeps 1 record in 16, and compacts"},
    {"buffers", "pause", workloads::buffers, large_objects_died,
     "2,000 buffers of 24 KiB; every other one is dropped, and replaced by one of 48 KiB"},
    {"weak_finalize", "pause", workloads::weak_finalize, weak_order_ran,
     "1M weak references and finalizers, half dying; 100,000 ephemerons in the worst order"},

    {"ring", "classic", workloads::ring, minor_ran,
     "100M objects of 32 bytes through a ring of 1,000 slots; each is read as it leaves"},
    {"ring2", "classic", workloads::ring2, minor_ran, "ring, on each of two mutators",
     Mutators::many},
    {"trees", "classic", workloads::trees, minor_met_live_data,
     "binary trees of depth 4 to 18, beside a long-lived one"},
    {"table", "classic", workloads::table, minor_met_live_data,
     "20M random replacements in a table of 1M objects of 32 bytes"},
});

}  // namespace

std::span<const Row> row_table() { return all_rows; }

}  // namespace midden::bench
