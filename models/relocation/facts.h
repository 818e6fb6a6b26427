// The claims about the relocation protocol, and the invariant from which they follow.

#pragma once

#include "models/relocation/state.h"
#include "models/relocation/symbolic_logic.h"

namespace midden::models {

template <Universe universe>
class RelocationFacts {
  using Logic = SymbolicLogic<universe>;
  using Bool = Term<universe, bool>;
  template <class T>
  using Of = const Term<universe, T>&;

 public:
  explicit RelocationFacts(const RelocationState<Logic>& state) : state_(state) {}

  Facts claims() const {
    return {{"ids_unique", between_cycles(ids_unique())},
            {"ids_preserved", between_cycles(ids_preserved())},
            {"ids_never_reused", ids_never_reused().expr()},
            {"find_gives_object_or_null", between_cycles(find_gives_object_or_null())},
            {"one_surviving_copy", between_cycles(one_surviving_copy())},
            {"no_slot_in_from_space", between_cycles(no_slot_in_from_space())},
            {"pinned_objects_stay", pinned_objects_stay().expr()},
            {"abort_changes_nothing", implies(in(Phase::aborted), nothing_changed()).expr()}};
  }

  Facts lemmas() const {
    return {{"uses_suit_the_phase", uses_suit_the_phase().expr()},
            {"originals_are_at_home", originals_are_at_home().expr()},
            {"homes_hold_originals", homes_hold_originals().expr()},
            {"forwarding_leads_home", forwarding_leads_home().expr()},
            {"drafts_have_one_helper", drafts_have_one_helper().expr()},
            {"claims_are_sound", claims_are_sound().expr()},
            {"slots_lead_to_what_was_stored", slots_lead_to_what_was_stored().expr()},
            {"id_indexes_agree", id_indexes_agree().expr()},
            {"id_history_agrees", id_history_agrees().expr()},
            {"only_the_dying_lose_ids", only_the_dying_lose_ids().expr()},
            {"pins_are_safe", pins_are_safe().expr()},
            {"reserving_changes_nothing", reserving_changes_nothing().expr()}};
  }

 private:
  // Claims.

  Bool ids_unique() const {
    return state_.id_at.all([&](Of<Address> at, Of<Id> id) {
      return state_.id_at.all(
          [&](Of<Address> other, Of<Id> its_id) { return other == at || its_id != id; }, "other");
    });
  }

  Bool ids_preserved() const {
    return state_.home.all([&](Of<Object> object, Of<Address> at) {
      return state_.id_at[at] == state_.first_id[object];
    });
  }

  Bool ids_never_reused() const {
    return state_.first_id.all(
        [&](Of<Object> object, Of<Id> id) { return state_.first_owner[id] == object; });
  }

  Bool find_gives_object_or_null() const {
    return for_every<universe, Id>(
        "id", [&](Of<Id> id) { return state_.found[id] == state_.home[state_.first_owner[id]]; });
  }

  Bool one_surviving_copy() const {
    return state_.use.all([&](Of<Address> at, Of<Use> /*use*/) { return is_home(at); });
  }

  Bool no_slot_in_from_space() const {
    return state_.target.all([&](Of<Slot> slot, Of<Address> at) {
      return is(at, Use::held) && at == state_.home[state_.meant[slot]];
    });
  }

  Bool pinned_objects_stay() const {
    return state_.pinned.all(
        [&](Of<Address> at, Of<Object> object) { return state_.home[object] == at; });
  }

  // But for roots that native code has released.
  Bool nothing_changed() const {
    const auto same_use = [&](Of<Address> at) { return state_.use[at] == state_.saved_use[at]; };
    const auto same_id = [&](Of<Id> id) { return state_.found[id] == state_.saved_found[id]; };
    const auto same_slot = [&](Of<Slot> slot) {
      return state_.target[slot] == state_.saved_target[slot] ||
             (state_.holder[slot] == Object::none && state_.target[slot] == Address::null);
    };
    return for_every<universe, Address>("at", same_use) && for_every<universe, Id>("id", same_id) &&
           for_every<universe, Slot>("slot", same_slot) &&
           state_.reserved.all(
               [&](Of<Block> /*block*/, Of<bool> /*reserved*/) { return in(Phase::reserving); });
  }

  // Lemmas.

  Bool uses_suit_the_phase() const {
    const Bool in_trace = in(Phase::condemning) || has_started_tracing();
    return is(Address::null, Use::free) && state_.use.all([&](Of<Address> /*at*/, Of<Use> use) {
      return use == Use::held || ((use == Use::condemned || use == Use::kept) && in_trace) ||
             (use == Use::forwarded && (has_started_tracing() || has_evacuated())) ||
             (use == Use::draft && in(Phase::tracing));
    });
  }

  Bool originals_are_at_home() const {
    return state_.use.all(
        [&](Of<Address> at, Of<Use> /*use*/) { return implies(is_original(at), is_home(at)); });
  }

  Bool homes_hold_originals() const {
    return state_.home[Object::none] == Address::null &&
           state_.home.all([&](Of<Object> object, Of<Address> at) {
             return is_original(at) && state_.occupant[at] == object && state_.born[object];
           });
  }

  Bool forwarding_leads_home() const {
    return state_.use.all([&](Of<Address> at, Of<Use> use) {
      const Term<universe, Address> to = state_.forwarding[at];
      return implies(use == Use::forwarded,
                     is(to, Use::held) && state_.occupant[to] == state_.occupant[at] &&
                         implies(has_evacuated(), state_.reserved[Logic::block_of(to)]));
    });
  }

  Bool drafts_have_one_helper() const {
    return state_.use.all([&](Of<Address> at, Of<Use> use) {
      return implies(use == Use::draft, state_.draft[state_.drafter[at]] == at);
    }) && state_.draft.all([&](Of<Helper> helper, Of<Address> at) {
      return is(at, Use::draft) && state_.drafter[at] == helper &&
             is(state_.claim[helper], Use::condemned) &&
             state_.occupant[at] == state_.occupant[state_.claim[helper]];
    });
  }

  Bool claims_are_sound() const {
    return state_.claim.all([&](Of<Helper> helper, Of<Address> at) {
      const auto is_no_rival = [&](Of<Helper> other, Of<Address> its) {
        return other == helper || its != at;
      };
      return in(Phase::tracing) && (is(at, Use::condemned) || is(at, Use::kept)) &&
             state_.claim.all(is_no_rival, "other");
    });
  }

  Bool slots_lead_to_what_was_stored() const {
    return state_.target.all([&](Of<Slot> slot, Of<Address> at) {
      return is_object(at) && state_.occupant[at] == state_.meant[slot] &&
             visit_is_final(state_.slot_visited[slot], at);
    });
  }

  Bool id_indexes_agree() const {
    return state_.found.all([&](Of<Id> id, Of<Address> at) {
      return id != Id::none && is_object(at) && state_.id_at[at] == id &&
             state_.occupant[at] == state_.first_owner[id] &&
             visit_is_final(state_.id_visited[id], at);
    }) && state_.id_at.all([&](Of<Address> at, Of<Id> id) {
      return at != Address::null && state_.found[id] == at;
    });
  }

  Bool id_history_agrees() const {
    return !(state_.last_id < Id::none) && ids_never_reused() &&
           state_.first_id[Object::none] == Id::none &&
           state_.first_owner.all([&](Of<Id> id, Of<Object> object) {
             return id != Id::none && !(state_.last_id < id) && state_.born[object] &&
                    state_.first_id[object] == id;
           });
  }

  Bool only_the_dying_lose_ids() const {
    return state_.first_id.all([&](Of<Object> object, Of<Id> id) {
      const Term<universe, Address> at = state_.home[object];
      return at == Address::null || state_.found[id] != Address::null ||
             (in(Phase::settling) && is(at, Use::condemned));
    });
  }

  Bool pins_are_safe() const {
    return state_.pinned.all([&](Of<Address> at, Of<Object> object) {
      return is_original(at) && state_.occupant[at] == object &&
             implies(is(at, Use::condemned), in(Phase::condemning));
    });
  }

  Bool reserving_changes_nothing() const {
    return implies(in(Phase::reserving), nothing_changed());
  }

  // Words.

  z3::expr between_cycles(const Bool& holds) const {
    return implies(in(Phase::running), holds).expr();
  }
  Bool in(Phase phase) const { return state_.phase == phase; }
  Bool has_started_tracing() const { return in(Phase::tracing) || in(Phase::settling); }
  Bool has_evacuated() const { return in(Phase::evacuating) || in(Phase::rewriting); }
  Bool is(Of<Address> at, Use use) const { return state_.use[at] == use; }
  Bool is_home(Of<Address> at) const { return state_.home[state_.occupant[at]] == at; }
  Bool has_survived(Of<Address> at) const { return is(at, Use::held) || is(at, Use::kept); }
  Bool is_original(Of<Address> at) const { return has_survived(at) || is(at, Use::condemned); }
  Bool is_object(Of<Address> at) const { return is_original(at) || is(at, Use::forwarded); }
  // Nothing is visited while more may be condemned, and what a visit leaves needs no other.
  Bool visit_is_final(Of<bool> visited, Of<Address> at) const {
    return implies(visited, !in(Phase::condemning) && (in(Phase::evacuating) || has_survived(at)));
  }

  const RelocationState<Logic>& state_;
};

}  // namespace midden::models
