#include "models/relocation/vocabulary.h"

#include <fmt/format.h>

#include <array>

namespace midden::models {

std::string_view name_of(Step step) {
  constexpr auto names =
      std::to_array<std::string_view>({"allocate",      "store",           "release_root",
                                       "pin",           "unpin",           "assign_id",
                                       "begin_trace",   "condemn",         "mark",
                                       "start_tracing", "claim",           "lose_race",
                                       "copy",          "forward",         "keep",
                                       "release",       "revive",          "rewrite",
                                       "clear_weak",    "close_trace",     "follow_id",
                                       "drop_id",       "sweep",           "begin_compaction",
                                       "reserve",       "abort",           "resume",
                                       "evacuate",      "start_rewriting", "commit"});
  static_assert(names.size() == step_count);
  return names.at(static_cast<std::size_t>(step));
}

std::string_view statement_of(Rule rule) {
  switch (rule) {
    case Rule::in_its_phase: return "a step comes in its own phase";
    case Rule::address_is_free: return "only a free address is taken";
    case Rule::object_is_new: return "an object is born once";
    case Rule::object_is_there: return "an object is at the address";
    case Rule::slot_is_a_root: return "only a root is released in a pause";
    case Rule::slot_is_empty: return "a root that appears was empty";
    case Rule::slot_is_weak: return "only a weak slot is cleared";
    case Rule::slot_is_unvisited:
      return "only a slot that held a reference is rewritten, and only once";
    case Rule::object_has_no_id: return "an object is given an ID once";
    case Rule::id_is_not_in_use: return "no other object has a new ID";
    case Rule::id_is_the_greatest: return "a new ID is greater than all before it";
    case Rule::id_is_unvisited: return "an ID is followed once in a collection";
    case Rule::pins_come_first:
      return "pinned objects are marked where they stand before anything is copied";
    case Rule::helper_is_idle: return "a helper races for one object at a time";
    case Rule::helper_holds_the_claim: return "a helper acts on its own claim, and its own copy";
    case Rule::object_was_condemned: return "only a condemned object is raced for";
    case Rule::claim_is_exclusive:
      return "a header is claimed only if it is neither claimed nor forwarded";
    case Rule::mark_is_tested_again: return "the winner of a claim leaves a marked object alone";
    case Rule::marked_before_release:
      return "an object that stays is marked before its header is released";
    case Rule::race_has_a_winner: return "a helper loses only to one that has won";
    case Rule::leads_to_the_survivor: return "a reference is left at its object's surviving copy";
    case Rule::helpers_are_done: return "a trace ends only when no helper is in a race";
    case Rule::strong_slots_are_traced:
      return "a trace ends only when all strong slots of survivors are visited";
    case Rule::slots_are_rewritten:
      return "from-space is freed only when all slots of survivors are visited";
    case Rule::ids_are_followed: return "from-space is freed only when all IDs are followed";
    case Rule::dropped_after_revival:
      return "IDs are dropped only when nothing more can be revived";
    case Rule::object_is_dead: return "only a dead object's ID is dropped";
    case Rule::block_is_free: return "only a free block is reserved";
    case Rule::destination_is_reserved:
      return "a compaction copies only into blocks that it has reserved";
    case Rule::source_is_not_reserved: return "a compaction moves an object once";
    case Rule::source_is_not_pinned: return "a compaction spares pinned objects";
    case Rule::abort_precedes_copying: return "a compaction aborts only before its first copy";
  }
  return {};
}

std::string print(Address address) {
  return address == Address::null ? "null" : fmt::format("{:#x}", fmt::underlying(address));
}
std::string print(Helper helper) { return fmt::format("h{}", fmt::underlying(helper)); }
std::string print(Object object) {
  return object == Object::none ? "none" : fmt::format("#{}", fmt::underlying(object));
}
std::string print(Slot slot) { return fmt::format("s{}", fmt::underlying(slot)); }
std::string print(Id id) {
  return id == Id::none ? "none" : fmt::format("id{}", fmt::underlying(id));
}
std::string print(Block block) { return fmt::format("b{}", fmt::underlying(block)); }

std::string print(Use use) {
  constexpr std::array names{"free", "held", "condemned", "kept", "forwarded", "draft"};
  return names.at(static_cast<std::size_t>(use));
}

std::string print(Phase phase) {
  constexpr std::array names{"running",   "condemning", "tracing",    "settling",
                             "reserving", "aborted",    "evacuating", "rewriting"};
  return names.at(static_cast<std::size_t>(phase));
}

std::string print(bool truth) { return truth ? "yes" : "no"; }

}  // namespace midden::models
