// Runs one heap's relocation events through the protocol.
//
// The race and the compaction's moves are steps as they come. The other steps are inferred from the
// difference between two censuses, and are held to the same rules. After each collection the
// protocol's state must then be the heap that the census found.

#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/conformance/census.h"
#include "models/conformance/concrete_logic.h"
#include "models/relocation/protocol.h"

namespace midden::models {

// The message names the cycle, the step and the rule.
class Nonconformance : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Checker {
 public:
  explicit Checker(std::uint64_t block_bytes) : protocol_(ConcreteLogic(block_bytes)) {}

  // Throws Nonconformance, and must then be given no more.
  void accept(const relocation::Event& event);

  const StepCounts& steps_taken() const { return protocol_.logic().counts(); }

 private:
  using Rules = Protocol<ConcreteLogic>;
  using References = std::map<Slot, Census::Reference>;

  void reach(const Census& now);
  void catch_up_with_program(const Census& now);
  void replay_trace(const Census& now);
  void replay_compaction(const Census& now);
  void replay_race(const relocation::Event& event);

  void release_what_is_gone(const Census& now);
  void follow_ids(const Census& now);
  void confirm(const Census& now) const;

  References references_of(const Census& census) const;
  template <class... Argument>
  void take(void (Rules::*step)(const Argument&...), std::type_identity_t<Argument>... arguments);
  template <class T>
  static std::string show(T value);
  template <class Key, class T>
  void expect_same(const char* what, Key key, T in_heap, T in_model) const;
  [[noreturn]] void reject(const std::string& why) const;

  const Rules::State& state() const { return protocol_.state(); }

  Rules protocol_;
  Census last_{.milestone = relocation::EventKind::cycle_ended};
  std::vector<relocation::Event> moves_;  // since the last census
  std::optional<Census> under_way_;
  std::string cycle_ = "before any cycle";
  std::uint64_t births_ = 0;
};

}  // namespace midden::models
