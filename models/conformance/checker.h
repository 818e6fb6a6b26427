// Checks that one heap's relocation events follow the protocol in models/relocation/protocol.h.
//
// The copying race and the compactor send an event for each step, and the checker takes those steps
// in the same order. No other step has an event, so the checker infers them from the difference
// between one census and the next. Every step must keep the protocol's rules. After each census,
// the protocol's state must also equal what the census found.

#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "models/conformance/census.h"
#include "models/conformance/concrete_logic.h"
#include "models/relocation/protocol.h"

namespace midden::models {

// Thrown when the events do not follow the protocol. The message names the cycle, step and rule.
struct Nonconformance : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How often each step of the protocol was taken, by the step's name.
using StepCounts = nlohmann::ordered_map<std::string, std::uint64_t>;

class Checker {
 public:
  // The checker adds each step that it takes to `counts`.
  Checker(std::uint64_t block_bytes, StepCounts& counts)
      : protocol_(ConcreteLogic{block_bytes}), counts_(counts) {}

  // Throws Nonconformance, after which the checker must not be used again.
  void accept(const Event& event);

 private:
  using Steps = Protocol<ConcreteLogic>;

  void advance_to(const Census& now);
  void replay_program(const Census& now);
  void replay_trace(const Census& now);
  void replay_race(const Event& event);
  void replay_compaction(const Census& now);
  void release_missing_roots(const Census& now);
  void follow_ids(const Census& now);
  void compare_with(const Census& now) const;

  std::map<Slot, Event> references_in(const Census& census) const;
  template <auto step>
  void take(auto... arguments);
  void expect_same(const char* what, auto key, auto in_heap, auto in_model) const;
  [[noreturn]] void reject(const std::string& why) const;

  const Steps::State& state() const { return protocol_.state(); }

  Steps protocol_;
  StepCounts& counts_;
  Census last_{.milestone = EventKind::cycle_ended};
  std::vector<Event> moves_;        // the events since the last census
  std::optional<Census> arriving_;  // the census whose entries are being received
  std::string cycle_ = "before any cycle";
  std::uint64_t objects_allocated_ = 0;
};

}  // namespace midden::models
