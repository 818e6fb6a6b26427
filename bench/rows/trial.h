// One run of one row: its heap, its clocks, and what they measured.
//
//   void my_row(Trial& trial) {
//     Mutator& mutator = trial.attach();
//     const Rooted<Tree*> tree(mutator, build_tree(mutator));
//     trial.finish(checksum_of(tree));  // while the row's roots are still in scope
//   }

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/rows/checksum.h"
#include "midden/gc.h"
#include "midden/observer.h"

namespace midden::bench {

// All but `final_major` is of the timed part alone.
struct Measurement {
  Checksum checksum;
  std::chrono::nanoseconds wall_time{};
  std::chrono::nanoseconds cpu_time{};  // of every thread
  std::size_t peak_rss_bytes = 0;
  std::vector<CycleStats> cycles;

  // Null for a row that brings its own heap.
  std::optional<ProbeCounts> probes;
  std::optional<HeapStats> heap_at_end;
  std::optional<CycleStats> final_major;
};

// Whether a major follows the timed part, to tell live data from garbage.
enum class FinalMajor : std::uint8_t { run, skip };

class Trial : private Observer {
 public:
  // Starts the clocks.
  Trial(const Config& config, FinalMajor final_major);

  // Makes the heap, and attaches the calling thread. Throws as Heap's constructor does.
  Mutator& attach();
  // In place of attach(), for a row that brings its own heap.
  const Config& config() const { return config_; }

  // Leaves all that has happened so far, a row's setting up, out of the measurement.
  void restart();
  // Ends the timed part. No other mutator may be attached.
  void finish(Checksum checksum);

  const Measurement& measurement() const { return measurement_; }

 private:
  void on_cycle(const CycleStats& cycle) override;

  Config config_;
  FinalMajor final_major_;
  Measurement measurement_;
  bool finished_ = false;

  std::chrono::steady_clock::time_point wall_start_;
  std::chrono::nanoseconds cpu_start_{};
  ProbeCounts probes_at_start_;

  std::optional<Heap> heap_;
  std::optional<Mutator> mutator_;
};

}  // namespace midden::bench
