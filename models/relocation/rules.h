// The rules that the steps in protocol.h require.
//
// A real collection that breaks a rule does not conform, and the report quotes the rule. A broken
// variant ignores a rule, to show that some theorem depends on it.

#pragma once

#include <string_view>

namespace midden::models {

// A rule is identified by its statement.
using Rule = std::string_view;

namespace rule {

// Rules of many steps.
constexpr Rule in_its_phase = "a step comes in its own phase";
constexpr Rule address_is_free = "only a free address is taken";
constexpr Rule object_is_new = "an object is born once";
constexpr Rule object_is_there = "an object is at the address";

// Slots.
constexpr Rule slot_is_a_root = "only a root is released in a pause";
constexpr Rule slot_is_empty = "a root that appears was empty";
constexpr Rule slot_is_weak = "only a weak slot is cleared";
constexpr Rule slot_is_unvisited = "only a slot that held a reference is rewritten, and only once";

// IDs.
constexpr Rule object_has_no_id = "an object is given an ID once";
constexpr Rule id_is_not_in_use = "no other object has a new ID";
constexpr Rule id_is_the_greatest = "a new ID is greater than all before it";
constexpr Rule id_is_unvisited = "an ID is followed once in a collection";

// The race to copy an object.
constexpr Rule pins_come_first =
    "pinned objects are marked where they stand before anything is copied";
constexpr Rule helper_is_idle = "a helper races for one object at a time";
constexpr Rule helper_holds_the_claim = "a helper acts on its own claim, and its own copy";
constexpr Rule object_was_condemned = "only a condemned object is raced for";
constexpr Rule claim_is_exclusive =
    "a header is claimed only if it is neither claimed nor forwarded";
constexpr Rule mark_is_tested_again = "the winner of a claim leaves a marked object alone";
constexpr Rule marked_before_release =
    "an object that stays is marked before its header is released";
constexpr Rule race_has_a_winner = "a helper loses only to one that has won";
constexpr Rule leads_to_the_survivor = "a reference is left at its object's surviving copy";

// The end of a trace or a compaction.
constexpr Rule helpers_are_done = "a trace ends only when no helper is in a race";
constexpr Rule strong_slots_are_traced =
    "a trace ends only when all strong slots of survivors are visited";
constexpr Rule slots_are_rewritten =
    "from-space is freed only when all slots of survivors are visited";
constexpr Rule ids_are_followed = "from-space is freed only when all IDs are followed";
constexpr Rule dropped_after_revival = "IDs are dropped only when nothing more can be revived";
constexpr Rule object_is_dead = "only a dead object's ID is dropped";

// Compaction.
constexpr Rule block_is_free = "only a free block is reserved";
constexpr Rule destination_is_reserved =
    "a compaction copies only into blocks that it has reserved";
constexpr Rule source_is_not_reserved = "a compaction moves an object once";
constexpr Rule source_is_not_pinned = "a compaction spares pinned objects";
constexpr Rule abort_precedes_copying = "a compaction aborts only before its first copy";

}  // namespace rule
}  // namespace midden::models
