// How objects move, and how slots and IDs follow them: the transition relation.
//
// It is written once. With a symbolic Logic, Z3 proves the claims of it; with a concrete one, the
// real collector's traces are run through it. Each step is atomic, and any order of steps that
// breaks no rule is allowed.
//
// A trace, minor or major:  begin_trace, condemn, mark, start_tracing, the race, revive, rewrite,
//                           close_trace, follow_id or drop_id, sweep
// A compaction:             begin_compaction, reserve, and then either abort and resume, or
//                           evacuate, start_rewriting, rewrite, follow_id, commit

#pragma once

#include <utility>

#include "models/relocation/state.h"

namespace midden::models {

template <class Logic>
class Protocol {
 public:
  using State = RelocationState<Logic>;
  template <class T>
  using Of = const typename Logic::template Value<T>&;
  using Bool = typename Logic::template Value<bool>;

  explicit Protocol(Logic logic, State state = {})
      : state_(std::move(state)), logic_(std::move(logic)) {}

  const State& state() const { return state_; }
  const Logic& logic() const { return logic_; }

  // What the program does. A thread in native code may release a root or a pin inside a pause.

  void allocate(Of<Address> at, Of<Object> object) {
    begin(Step::allocate, in(Phase::running));
    require(Rule::object_is_new, object != Object::none && !state_.born[object]);
    occupy(at, object, Use::held);
    state_.born.set(object, true);
    state_.home.set(object, at);
  }

  void store(Of<Slot> slot, Of<Object> holder, Of<bool> weak, Of<Address> value) {
    begin(Step::store, in(Phase::running));
    require(Rule::object_is_there,
            (holder == Object::none || state_.home[holder] != Address::null) &&
                (value == Address::null || is(value, Use::held)));
    fill(slot, holder, weak, value);
  }

  void release_root(Of<Slot> slot) {
    begin(Step::release_root, true);
    require(Rule::slot_is_a_root, state_.holder[slot] == Object::none);
    state_.target.set(slot, Address::null);
  }

  void pin(Of<Address> at) {
    begin(Step::pin, in(Phase::running));
    require(Rule::object_is_there, is(at, Use::held));
    state_.pinned.set(at, state_.occupant[at]);
  }

  void unpin(Of<Address> at) {
    begin(Step::unpin, true);
    state_.pinned.set(at, Object::none);
  }

  void assign_id(Of<Address> at, Of<Id> id) {
    begin(Step::assign_id, in(Phase::running));
    require(Rule::object_is_there, is(at, Use::held));
    require(Rule::object_has_no_id, state_.id_at[at] == Id::none);
    require(Rule::id_is_not_in_use, state_.found[id] == Address::null);
    require(Rule::id_is_the_greatest, state_.last_id < id);
    state_.id_at.set(at, id);
    state_.found.set(id, at);
    state_.last_id = id;
    set_once(state_.first_id, state_.occupant[at], id);
    set_once(state_.first_owner, id, state_.occupant[at]);
  }

  // A trace. A minor condemns the young objects, and a major all.

  void begin_trace() {
    begin(Step::begin_trace, in(Phase::running));
    state_.phase = Phase::condemning;
    forget_visits();
  }

  void condemn(Of<Address> at) {
    begin(Step::condemn, in(Phase::condemning));
    require(Rule::object_is_there, is(at, Use::held));
    state_.use.set(at, Use::condemned);
  }

  // For an object that nobody tries to copy: it is pinned, large, old, or promoted in place.
  void mark(Of<Address> at) {
    begin(Step::mark, in(Phase::condemning) || in(Phase::tracing));
    require(Rule::object_was_condemned, is(at, Use::condemned));
    require(Rule::claim_is_exclusive, is_unclaimed(at));
    state_.use.set(at, Use::kept);
  }

  void start_tracing() {
    begin(Step::start_tracing, in(Phase::condemning));
    require(Rule::pins_come_first, state_.pinned.all([&](Of<Address> at, Of<Object> /*object*/) {
      return !is(at, Use::condemned);
    }));
    state_.phase = Phase::tracing;
  }

  // The race. A helper saw no mark some time before it claims, so another may have set one since.

  void claim(Of<Helper> helper, Of<Address> from) {
    begin(Step::claim, in(Phase::tracing));
    require(Rule::helper_is_idle, state_.claim[helper] == Address::null);
    require(Rule::object_was_condemned, was_condemned(from));
    require(Rule::claim_is_exclusive, is_unclaimed(from) && !is(from, Use::forwarded));
    state_.claim.set(helper, from);
  }

  void lose_race(Of<Helper> helper, Of<Address> from) {
    begin(Step::lose_race, in(Phase::tracing));
    require(Rule::helper_is_idle, state_.claim[helper] == Address::null);
    require(Rule::race_has_a_winner, !is_unclaimed(from) || is(from, Use::forwarded));
  }

  void copy(Of<Helper> helper, Of<Address> from, Of<Address> to) {
    begin(Step::copy, in(Phase::tracing));
    require_claim(helper, from, Address::null);
    require(Rule::mark_is_tested_again, !is(from, Use::kept));
    occupy(to, state_.occupant[from], Use::draft);
    state_.draft.set(helper, to);
    state_.drafter.set(to, helper);
  }

  void forward(Of<Helper> helper, Of<Address> from, Of<Address> to) {
    begin(Step::forward, in(Phase::tracing));
    require_claim(helper, from, to);
    require(Rule::helper_holds_the_claim, to != Address::null);
    state_.claim.set(helper, Address::null);
    state_.draft.set(helper, Address::null);
    state_.use.set(to, Use::held);
    leave_forwarding(from, to);
  }

  // There is no room for a copy.
  void keep(Of<Helper> helper, Of<Address> from) {
    begin(Step::keep, in(Phase::tracing));
    require_claim(helper, from, Address::null);
    require(Rule::mark_is_tested_again, !is(from, Use::kept));
    state_.use.set(from, Use::kept);
  }

  void release(Of<Helper> helper, Of<Address> from) {
    begin(Step::release, in(Phase::tracing));
    require_claim(helper, from, Address::null);
    require(Rule::marked_before_release, is(from, Use::kept));
    state_.claim.set(helper, Address::null);
  }

  // Slots and IDs.

  // A finalizer is queued, and so becomes a root of an object that may have been unreachable.
  void revive(Of<Slot> slot, Of<Address> at) {
    begin(Step::revive, in(Phase::tracing));
    require(Rule::slot_is_empty, state_.target[slot] == Address::null);
    require(Rule::object_is_there, is(at, Use::held) || was_condemned(at));
    fill(slot, Object::none, false, at);
    state_.slot_visited.set(slot, false);
  }

  void rewrite(Of<Slot> slot, Of<Address> value) {
    begin(Step::rewrite, in(Phase::tracing) || is_finishing());
    require(Rule::slot_is_unvisited,
            state_.target[slot] != Address::null && !state_.slot_visited[slot]);
    require(Rule::leads_to_the_survivor, survives_at(state_.target[slot], value));
    state_.target.set(slot, value);
    state_.slot_visited.set(slot, true);
  }

  // Even of an object that survives, as it may be revived afterwards.
  void clear_weak(Of<Slot> slot) {
    begin(Step::clear_weak, in(Phase::tracing) || in(Phase::settling));
    require(Rule::slot_is_weak, state_.weak[slot]);
    state_.target.set(slot, Address::null);
  }

  void close_trace() {
    begin(Step::close_trace, in(Phase::tracing));
    require(
        Rule::helpers_are_done,
        state_.claim.all([](Of<Helper> /*helper*/, Of<Address> /*from*/) { return Bool(false); }));
    require(Rule::strong_slots_are_traced,
            state_.target.all([&](Of<Slot> slot, Of<Address> /*value*/) {
              return state_.weak[slot] || needs_no_visit(slot);
            }));
    state_.phase = Phase::settling;
  }

  void follow_id(Of<Id> id, Of<Address> to) {
    begin(Step::follow_id, is_finishing());
    require(Rule::id_is_unvisited, state_.found[id] != Address::null && !state_.id_visited[id]);
    require(Rule::leads_to_the_survivor, survives_at(state_.found[id], to));
    state_.id_at.set(state_.found[id], Id::none);
    state_.id_at.set(to, id);
    state_.found.set(id, to);
    state_.id_visited.set(id, true);
  }

  void drop_id(Of<Id> id) {
    begin(Step::drop_id, in(Phase::tracing) || is_finishing());
    require(Rule::dropped_after_revival, !in(Phase::tracing));
    require(Rule::object_is_dead, is(state_.found[id], Use::condemned));
    state_.id_at.set(state_.found[id], Id::none);
    state_.found.set(id, Address::null);
  }

  void sweep() {
    begin(Step::sweep, in(Phase::settling));
    free_from_space();
  }

  // A compaction.

  void begin_compaction() {
    begin(Step::begin_compaction, in(Phase::running));
    state_.phase = Phase::reserving;
    state_.saved_use = state_.use;
    state_.saved_target = state_.target;
    state_.saved_found = state_.found;
  }

  void reserve(Of<Block> block) {
    begin(Step::reserve, in(Phase::reserving));
    require(Rule::block_is_free,
            !state_.reserved[block] && state_.use.all([&](Of<Address> at, Of<Use> /*use*/) {
              return logic_.block_of(at) != block;
            }));
    state_.reserved.set(block, true);
  }

  void abort() {
    begin(Step::abort, in(Phase::reserving) || in(Phase::evacuating));
    require(Rule::abort_precedes_copying, in(Phase::reserving));
    state_.phase = Phase::aborted;
    state_.reserved.clear();
  }

  void resume() {
    begin(Step::resume, in(Phase::aborted));
    state_.phase = Phase::running;
  }

  void evacuate(Of<Address> from, Of<Address> to) {
    begin(Step::evacuate, in(Phase::reserving) || in(Phase::evacuating));
    require(Rule::object_is_there, is(from, Use::held));
    require(Rule::source_is_not_pinned, state_.pinned[from] == Object::none);
    require(Rule::source_is_not_reserved, !state_.reserved[logic_.block_of(from)]);
    require(Rule::destination_is_reserved, state_.reserved[logic_.block_of(to)]);
    occupy(to, state_.occupant[from], Use::held);
    leave_forwarding(from, to);
    state_.phase = Phase::evacuating;
  }

  void start_rewriting() {
    begin(Step::start_rewriting, in(Phase::evacuating));
    state_.phase = Phase::rewriting;
    forget_visits();
  }

  void commit() {
    begin(Step::commit, in(Phase::rewriting));
    free_from_space();
    state_.reserved.clear();
  }

 private:
  void begin(Step step, Of<bool> in_its_phase) {
    logic_.begin(step);
    require(Rule::in_its_phase, in_its_phase);
  }
  void require(Rule rule, Of<bool> holds) { logic_.require(rule, holds); }

  Bool in(Phase phase) const { return state_.phase == phase; }
  Bool is_finishing() const { return in(Phase::settling) || in(Phase::rewriting); }
  Bool is(Of<Address> at, Use use) const { return state_.use[at] == use; }
  Bool was_condemned(Of<Address> at) const {
    return is(at, Use::condemned) || is(at, Use::kept) || is(at, Use::forwarded);
  }
  Bool survives_at(Of<Address> from, Of<Address> to) const {
    return !is(from, Use::condemned) &&
           to == Logic::choose(is(from, Use::forwarded), state_.forwarding[from], from);
  }
  Bool is_dying(Of<Object> object) const { return is(state_.home[object], Use::condemned); }
  Bool needs_no_visit(Of<Slot> slot) const {
    return state_.slot_visited[slot] || is_dying(state_.holder[slot]);
  }

  template <class Map, class Key, class Value>
  static void set_once(Map& map, const Key& key, const Value& value) {
    map.set(key, Logic::choose(map[key] == Value{}, value, map[key]));
  }

  void occupy(Of<Address> at, Of<Object> object, Use use) {
    require(Rule::address_is_free, at != Address::null && is(at, Use::free));
    state_.use.set(at, use);
    state_.occupant.set(at, object);
  }

  void fill(Of<Slot> slot, Of<Object> holder, Of<bool> weak, Of<Address> value) {
    state_.target.set(slot, value);
    state_.holder.set(slot, holder);
    state_.weak.set(slot, weak);
    state_.meant.set(slot, state_.occupant[value]);
  }

  void forget_visits() {
    state_.slot_visited.clear();
    state_.id_visited.clear();
  }

  Bool is_unclaimed(Of<Address> at) const {
    return state_.claim.all(
        [&](Of<Helper> /*helper*/, Of<Address> claimed) { return claimed != at; });
  }

  void require_claim(Of<Helper> helper, Of<Address> from, Of<Address> draft) {
    require(Rule::helper_holds_the_claim,
            from != Address::null && state_.claim[helper] == from && state_.draft[helper] == draft);
  }

  void leave_forwarding(Of<Address> from, Of<Address> to) {
    state_.use.set(from, Use::forwarded);
    state_.forwarding.set(from, to);
    state_.home.set(state_.occupant[from], to);
  }

  void free_from_space() {
    require(Rule::slots_are_rewritten, state_.target.all([&](Of<Slot> slot, Of<Address> /*value*/) {
      return needs_no_visit(slot);
    }));
    require(Rule::ids_are_followed,
            state_.found.all([&](Of<Id> id, Of<Address> /*at*/) { return state_.id_visited[id]; }));
    state_.target.change_each([&](Of<Slot> slot, Of<Address> value) {
      return Logic::choose(is_dying(state_.holder[slot]), Address::null, value);
    });
    state_.home.change_each([&](Of<Object> /*object*/, Of<Address> at) {
      return Logic::choose(is(at, Use::condemned), Address::null, at);
    });
    state_.use.change_each([](Of<Address> /*at*/, Of<Use> use) {
      return Logic::choose(use == Use::condemned || use == Use::forwarded, Use::free,
                           Logic::choose(use == Use::kept, Use::held, use));
    });
    state_.phase = Phase::running;
  }

  State state_;
  Logic logic_;
};

}  // namespace midden::models
