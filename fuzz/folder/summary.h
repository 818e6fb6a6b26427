// What a campaign has exercised and found so far, and the verdict that follows.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/folder.h"
#include "repro/tally/tally.h"

namespace midden::fuzz {

using repro::Tally;

// From least to most telling: over several runs, the greatest counts.
enum class Canary : std::uint8_t { not_run, caught, missed };
inline constexpr auto canary_names =
    std::to_array<std::string_view>({"not-run", "caught", "missed"});

constexpr std::string_view name_of(Canary canary) {
  return canary_names[static_cast<std::size_t>(canary)];
}

enum class State : std::uint8_t { running, finished, interrupted };
inline constexpr auto state_names =
    std::to_array<std::string_view>({"running", "finished", "interrupted"});

constexpr std::string_view name_of(State state) {
  return state_names[static_cast<std::size_t>(state)];
}

struct LaneSummary {
  Lane lane = Lane::midgc;
  Tally tally{};
  Canary canary = Canary::not_run;
  std::uint64_t features = 0;  // libFuzzer's measure of coverage: edges and probes, by how often

  // What leaves the lane vacuous, if anything does.
  std::optional<std::string_view> shortfall() const;
};

// What the programs were built from.
struct Source {
  std::string commit{};       // empty if unknown
  std::string uncommitted{};  // a patch, relative to the folder; empty if there was no change

  bool operator==(const Source&) const = default;
};

// Totals, at one moment.
struct Sample {
  Seconds at{};
  std::uint64_t collections = 0;
  std::uint64_t probes_fired = 0;
  std::uint64_t features = 0;
};

// One invocation of `midden-fuzz run`. A campaign that was resumed or merged has several.
struct RunRecord {
  std::string name{};
  std::string started{};  // in UTC, as 2030-01-31T22:15:00Z
  std::uint32_t seed = 0;
  std::size_t jobs = 0;
  repro::Tier judged = repro::Tier::midden;
  Source source{};
  State state = State::running;
  Seconds elapsed{};
  std::vector<LaneSummary> lanes{};
  std::vector<Sample> history{};
  std::map<std::string, std::uint64_t> sightings{};  // of each signature
};

struct FileCoverage {
  std::size_t lines = 0;  // that hold code
  std::set<std::uint32_t> missed{};

  std::size_t covered() const { return lines - missed.size(); }
};

// The lines of gc/ that the corpus reaches.
struct LineCoverage {
  Source source{};
  std::map<std::string, FileCoverage> files{};

  std::size_t lines() const;
  std::size_t covered() const;
  // Without the instruments, which serve an embedder's debugging, and which most scenarios leave
  // off.
  LineCoverage of_collector_proper() const;
};

// A campaign that was merged in before it had finished, or whose merge was cut short.
struct UnfinishedPart {
  std::string name{};      // of its folder
  std::string last_run{};  // by which a later merge knows it again; empty if it had none
  bool is_merged = true;   // otherwise it may have failures that the whole lacks

  bool operator==(const UnfinishedPart&) const = default;
};

struct Summary {
  Folder folder{};
  State state = State::running;
  std::vector<RunRecord> runs{};  // oldest first
  std::vector<Case> cases{};
  std::size_t unexamined = 0;  // deaths of workers that await a replay
  std::optional<LineCoverage> line_coverage{};
  std::vector<UnfinishedPart> unfinished_parts{};
  std::vector<std::string> damage{};  // a message for each record that was passed over

  // These are over all runs, as if each had followed the last.
  Seconds elapsed() const;
  std::vector<LaneSummary> lanes() const;
  Tally total() const;
  repro::Tier judged() const;  // the least
  std::vector<Sample> history() const;

  // The names of the parts that a merge was cut short of.
  std::vector<std::string> missing_parts() const;
  Verdict verdict() const;
};

std::vector<ProbeInfo> silent_probes(const Tally& tally);

}  // namespace midden::fuzz
