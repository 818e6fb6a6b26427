// Follows a run: traces it, draws its heap, stops it for a debugger, and knows where it is if it
// dies.

#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "repro/child/race_watch.h"
#include "repro/report/relocation_line.h"
#include "repro/runner/run.h"
#include "repro/scenario/scenario_file.h"

namespace midden::repro {

struct MonitorOptions {
  bool trace = false;
  bool relocations = false;
  std::uint64_t stop_at_line = 0;  // zero: at none
  std::uint64_t stop_at_cycle = 0;
  std::optional<std::uint64_t> drawn_cycle;  // zero: each one, and the moment of a violation
  std::optional<Recording> recording;
};

// Where one of the scenario's threads is.
struct Position {
  std::optional<StepIndex> step;
  std::array<char, 48> cycle{};  // "minor #2", if this step has led one; ends in a zero
};

// Of the scenario's thread that is calling. Safe in a signal handler.
const Position& current_position();

class Monitor final : public RunListener {
 public:
  Monitor(const ScenarioFile& file, const MonitorOptions& options);

  void before_step(StepIndex index) override;
  void before_cycle(std::uint64_t number, std::string_view kind) override;
  void on_switch(const Switch& change) override;
  void on_access(std::uint32_t fiber, SharedAccess access) override;
  void on_rank_draw(RankDraw draw) override;
  void on_preemption(const PlacedPreemption& preemption) override;
  void on_prediction(const Graph& graph, std::uint64_t cycle_number) override;
  void on_violation(const Graph& graph, const Finding& finding) override;
  relocation::Listener* listener_for_new_heap() override;

 private:
  class RelocationPrinter final : public relocation::Listener {
   public:
    explicit RelocationPrinter(HeapNumber heap) : heap_(heap) {}
    void on_event(const relocation::Event& event) override;

   private:
    HeapNumber heap_;
    std::string unsent_;
  };

  // " on line 4" for one of the scenario's threads, and nothing for a helper.
  std::string place_of(const Switch& change) const;
  void trace(const Switch& change) const;

  const ScenarioFile& file_;
  MonitorOptions options_;
  RaceWatch races_;
  std::list<RelocationPrinter> printers_;
};

}  // namespace midden::repro
