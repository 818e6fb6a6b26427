#include "repro/child/monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "repro/child/heartbeat.h"
#include "repro/graph/heap_graph.h"
#include "repro/report/report.h"
#include "support/raw_output.h"

namespace midden::repro {
namespace {

// Each thread writes only its own entry. The last is for any thread that is not the scenario's.
std::array<Position, max_threads + 1> positions;

// Fibers share one copy of this, and on_switch keeps it right for them.
thread_local std::size_t current_thread = max_threads;

// A helper is where the thread is that it helps.
std::atomic<std::size_t> latest_leader = max_threads;

void record(const ScheduleLine& line) { write_raw(STDOUT_FILENO, print_schedule_line(line)); }

}  // namespace

const Position& current_position() {
  return positions[current_thread != max_threads ? current_thread
                                                 : latest_leader.load(std::memory_order_relaxed)];
}

Monitor::Monitor(const ScenarioFile& file, const MonitorOptions& options)
    : file_(file), options_(options), races_(record) {}

void Monitor::before_step(StepIndex index) {
  note_progress();
  current_thread = index.thread;
  positions[current_thread] = {.step = index};
  const std::uint32_t line = file_.line_of(index);
  if (options_.trace) {
    const Step& step = file_.scenario.threads[index.thread][index.step];
    write_raw(STDOUT_FILENO,
              fmt::format("thread {}  line {}: {}\n", index.thread, line, print_step(step)));
  }
  if (line == options_.stop_at_line) __builtin_debugtrap();
}

void Monitor::before_cycle(std::uint64_t number, std::string_view kind) {
  note_progress();
  latest_leader.store(current_thread, std::memory_order_relaxed);
  auto& cycle = positions[current_thread].cycle;
  *fmt::format_to_n(cycle.data(), cycle.size() - 1, "{} #{}", kind, number).out = '\0';
  if (options_.trace) {
    write_raw(STDOUT_FILENO, fmt::format("thread {}    {}\n", current_thread, cycle.data()));
  }
  if (number == options_.stop_at_cycle) __builtin_debugtrap();
}

void Monitor::on_switch(const Switch& change) {
  if (options_.trace) trace(change);
  if (options_.recording == Recording::timeline) races_.on_switch(change, place_of(change));
  current_thread = std::min<std::size_t>(change.to, max_threads);
}

std::string Monitor::place_of(const Switch& change) const {
  return change.step ? fmt::format(" on line {}", file_.line_of(*change.step)) : "";
}

void Monitor::trace(const Switch& change) const {
  constexpr auto causes =
      std::to_array<std::string_view>({"preempted", "outranked", "yields", "blocks", "ends"});
  const std::vector<SourceLine> lines = CallSite::here().lines();
  const std::string place =
      lines.empty() ? place_of(change)
                    : fmt::format(" in {}  {}", lines[0].function, print_location(lines[0]));
  write_raw(STDOUT_FILENO, fmt::format("{}    switch to {}: {}{}\n", fiber_name(change.from),
                                       fiber_name(change.to),
                                       causes.at(static_cast<std::size_t>(change.cause)), place));
}

void Monitor::on_access(std::uint32_t fiber, SharedAccess access) {
  if (options_.recording == Recording::timeline) races_.on_access(fiber, access);
}

void Monitor::on_rank_draw(RankDraw draw) {
  if (options_.recording == Recording::choices) record(draw);
}

void Monitor::on_preemption(const PlacedPreemption& preemption) {
  if (options_.recording == Recording::choices) record(preemption);
}

// A crash leaves no chance to draw, so each cycle is drawn in case it is the last.
void Monitor::on_prediction(const Graph& graph, std::uint64_t cycle_number) {
  if (options_.drawn_cycle != 0 && options_.drawn_cycle != cycle_number) return;
  const std::string caption = fmt::format("The heap as {} began", current_position().cycle.data());
  write_raw(STDOUT_FILENO, draw_heap_graph(graph, caption, {}) + '\n');
}

void Monitor::on_violation(const Graph& graph, const Finding& finding) {
  if (options_.drawn_cycle != 0) return;
  const std::string caption = finding.cycle.empty()
                                  ? "The heap at the failure, with the roots of the last pause"
                                  : fmt::format("The heap as {} began", finding.cycle);
  write_raw(STDOUT_FILENO, draw_heap_graph(graph, caption, finding.evidence) + '\n');
}

relocation::Listener* Monitor::listener_for_new_heap() {
  if (!options_.relocations) return nullptr;
  return &printers_.emplace_back(static_cast<HeapNumber>(printers_.size()));
}

// Events can be judged only with the census that follows them, so a crash loses nothing of use.
void Monitor::RelocationPrinter::on_event(const relocation::Event& event) {
  unsent_ += print_relocation_line({heap_, event});
  if (event.kind == relocation::EventKind::census_ended)
    write_raw(STDOUT_FILENO, std::exchange(unsent_, {}));
}

}  // namespace midden::repro
