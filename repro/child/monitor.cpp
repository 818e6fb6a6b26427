#include "repro/child/monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "repro/graph/heap_graph.h"
#include "repro/report/report.h"
#include "support/raw_output.h"

namespace midden::repro {
namespace {

// Each thread writes only its own entry. The last entry is for threads that are not the scenario's.
std::array<Position, max_threads + 1> positions;

// Fibers share one copy of this variable, so on_switch() updates it for them.
thread_local std::size_t current_thread = max_threads;

// A helper reports the position of the thread that leads the cycle.
std::atomic<std::size_t> latest_leader = max_threads;

constexpr std::chrono::milliseconds heartbeat_period{100};

template <class... Arguments>
void print_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_raw(STDOUT_FILENO, fmt::format(format, std::forward<Arguments>(arguments)...) + '\n');
}

void trace_switch(const Switch& change, const std::string& place_in_scenario) {
  constexpr std::array causes{"preempted", "outranked", "yields", "blocks", "ends"};
  const std::vector<SourceLine> lines = CallSite::here().lines();
  const std::string place =
      lines.empty() ? place_in_scenario
                    : fmt::format(" in {}  {}", lines[0].function, print_location(lines[0]));
  print_line("{}    switch to {}: {}{}", fiber_name(change.from), fiber_name(change.to),
             causes.at(fmt::underlying(change.cause)), place);
}

}  // namespace

const Position& current_position() {
  return positions[current_thread != max_threads ? current_thread
                                                 : latest_leader.load(std::memory_order_relaxed)];
}

Monitor::Monitor(const ScenarioFile& file, const MonitorOptions& options)
    : file_(file), options_(options) {
  beat();
}

// Any thread may call this. The accesses are relaxed, so TSan sees no ordering between the threads.
void Monitor::beat() {
  const auto now = std::chrono::steady_clock::now();
  if (!options_.heartbeats || now < next_beat_.load(std::memory_order_relaxed)) return;
  next_beat_.store(now + heartbeat_period, std::memory_order_relaxed);
  write_raw(STDOUT_FILENO, heartbeat_line);
}

void Monitor::before_step(StepIndex index) {
  beat();
  current_thread = index.thread;
  positions[current_thread] = {.step = index};
  const std::uint32_t line = file_.line_of(index);
  const Step& step = file_.scenario.threads[index.thread][index.step];
  if (options_.trace) print_line("thread {}  line {}: {}", index.thread, line, print_step(step));
  if (line == options_.stop_at_line) __builtin_debugtrap();
}

void Monitor::before_cycle(std::uint64_t number, std::string_view kind) {
  beat();
  latest_leader.store(current_thread, std::memory_order_relaxed);
  auto& cycle = positions[current_thread].cycle;
  *fmt::format_to_n(cycle.data(), cycle.size() - 1, "{} #{}", kind, number).out = '\0';
  if (options_.trace) print_line("thread {}    {}", current_thread, cycle.data());
  if (number == options_.stop_at_cycle) __builtin_debugtrap();
}

void Monitor::on_switch(const Switch& change) {
  const auto place = [&] {
    return change.step ? fmt::format(" on line {}", file_.line_of(*change.step)) : "";
  };
  if (options_.trace) trace_switch(change, place());
  if (options_.recording == Recording::timeline) races_.on_switch(change, place());
  current_thread = std::min<std::size_t>(change.to, max_threads);
}

void Monitor::on_access(std::uint32_t fiber, SharedAccess access) {
  if (options_.recording == Recording::timeline) races_.on_access(fiber, access);
}

void Monitor::on_rank_draw(RankDraw draw) {
  if (options_.recording == Recording::choices) send_schedule_line(draw);
}

void Monitor::on_preemption(const PlacedPreemption& preemption) {
  if (options_.recording == Recording::choices) send_schedule_line(preemption);
}

// A crash leaves no chance to draw the heap, so every cycle is drawn in case it is the last.
void Monitor::on_prediction(const Graph& graph, std::uint64_t cycle_number) {
  if (options_.drawn_cycle != 0 && options_.drawn_cycle != cycle_number) return;
  const std::string caption = fmt::format("The heap as {} began", current_position().cycle.data());
  print_line("{}", draw_heap_graph(graph, caption, {}));
}

void Monitor::on_violation(const Graph& graph, const Finding& finding) {
  if (options_.drawn_cycle != 0) return;
  const std::string caption = finding.cycle.empty()
                                  ? "The heap at the failure, with the roots of the last pause"
                                  : fmt::format("The heap as {} began", finding.cycle);
  print_line("{}", draw_heap_graph(graph, caption, finding.evidence));
}

relocation::Listener* Monitor::listener_for_new_heap() {
  if (!options_.relocations) return nullptr;
  return &printers_.emplace_back(static_cast<HeapNumber>(printers_.size()));
}

// Events are buffered until the census that follows them. They cannot be judged without it, so a
// crash loses nothing useful.
void Monitor::RelocationPrinter::on_event(const relocation::Event& event) {
  unsent_ += print_relocation_line({heap_, event});
  if (event.kind == relocation::EventKind::census_ended)
    write_raw(STDOUT_FILENO, std::exchange(unsent_, {}));
}

}  // namespace midden::repro
