#include "repro/minimize/timeline.h"

#include <algorithm>
#include <map>
#include <set>

#include "repro/launch/diagnosis.h"

namespace midden::repro {
namespace {

constexpr std::size_t max_shown_preemptions = 8;

// Returns the time of the preemption that most likely exposed the race. Not every conflict is a
// bug: one thread may just take work that another has offered. The likeliest preemption is one that
// falls between two contested accesses of its own thread, such as a read and the write that depends
// on it. Among equals, the latest is nearest to the failure.
std::uint64_t likeliest_race(const std::vector<TimelineNote>& notes) {
  std::map<std::uint64_t, std::string> preempted;
  std::map<std::uint64_t, std::set<std::uint64_t>> contested;
  for (const TimelineNote& note : notes) {
    if (note.time == note.preempted_at) preempted[note.time] = note.event.thread;
    if (!note.event.races) continue;
    std::set<std::uint64_t>& own_accesses = contested[note.preempted_at];
    if (note.event.thread == preempted[note.preempted_at]) own_accesses.insert(note.time);
  }
  std::pair<std::size_t, std::uint64_t> best{};
  for (const auto& [time, accesses] : contested) best = std::max(best, {accesses.size(), time});
  return best.second;
}

}  // namespace

std::vector<TimelineEvent> timeline_from(std::span<const ScheduleLine> recorded) {
  std::vector<TimelineNote> notes;
  std::set<std::uint64_t> shown;
  for (const ScheduleLine& line : recorded) {
    shown.insert(notes.emplace_back(std::get<TimelineNote>(line)).preempted_at);
  }
  while (shown.size() > max_shown_preemptions) shown.erase(shown.begin());
  const std::uint64_t race = likeliest_race(notes);
  shown.insert(race);

  // An access that races across two preemptions has two notes, which this merges.
  std::map<std::uint64_t, TimelineNote> by_time;
  for (TimelineNote& note : notes) {
    if (!shown.contains(note.preempted_at)) continue;
    note.event.races = note.event.races && note.preempted_at == race;
    by_time.try_emplace(note.time, note).first->second.event.races |= note.event.races;
  }

  static_assert(2 * (max_shown_preemptions + 1) <= 26, "each preemption may need two letters");
  std::map<std::uint64_t, char> letters;
  std::vector<TimelineEvent> timeline;
  for (auto& [time, note] : by_time) {
    if (note.word != 0) {
      const auto next_letter = static_cast<char>('A' + letters.size());
      note.event.action += {' ', letters.try_emplace(note.word, next_letter).first->second};
    }
    timeline.push_back(std::move(note.event));
  }
  return timeline;
}

void add_timeline(Outcome& outcome, Launcher& launcher, const ScenarioFile& file,
                  LaunchOptions options) {
  const Scenario& scenario = file.scenario;
  if (!outcome.finding || !runs_on_fibers(options.flavour) || !scenario.is_concurrent() ||
      scenario.schedule.change_period != 0 || preemption_count(scenario) == 0 ||
      outcome.finding->signature == hang_signature) {
    return;
  }
  options.recording = Recording::timeline;
  const Run run = launcher.launch(file.text, options);
  if (run.signature() == outcome.finding->signature)
    outcome.finding->timeline = timeline_from(run.recorded);
}

}  // namespace midden::repro
