// The state of the relocation protocol.
//
// A Logic supplies the types. Value<T> compares like a T. Map<K, V> is total, starts at V's
// default, and has:
//   map[key]                  map.set(key, value)          map.clear()
//   map.all(predicate)        whether predicate(key, value) holds wherever the value is not default
//   map.change_each(function) replaces each such value by function(key, value)

#pragma once

#include "models/relocation/vocabulary.h"

namespace midden::models {

template <class Logic>
struct RelocationState {
  template <class T>
  using Value = typename Logic::template Value<T>;
  template <class Key, class T>
  using Map = typename Logic::template Map<Key, T>;

  Value<Phase> phase{};
  Map<Address, Use> use;
  Map<Address, Address> forwarding;
  Map<Address, Object> occupant;  // whose bytes these are
  Map<Address, Object> pinned;
  Map<Block, bool> reserved;

  Map<Slot, Address> target;
  Map<Slot, Object> holder;  // none: a root
  Map<Slot, bool> weak;
  Map<Slot, bool> slot_visited;  // in this collection

  // The two indexes of the ID table.
  Map<Address, Id> id_at;
  Map<Id, Address> found;
  Map<Id, bool> id_visited;  // in this collection
  Value<Id> last_id{};

  Map<Helper, Address> claim;  // the object whose header it holds
  Map<Helper, Address> draft;  // its copy of that, once it has made one

  // The rest is history, which the collector does not keep and the claims speak of.
  Map<Object, bool> born;
  Map<Object, Address> home;  // of its one true copy; null once it is dead
  Map<Slot, Object> meant;    // what was stored
  Map<Object, Id> first_id;
  Map<Id, Object> first_owner;
  Map<Address, Helper> drafter;
  // As the last compaction began.
  Map<Address, Use> saved_use;
  Map<Slot, Address> saved_target;
  Map<Id, Address> saved_found;

  // Calls `visit(name, member)`.
  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit visit) {
    visit("phase", self.phase);
    visit("use", self.use);
    visit("forwarding", self.forwarding);
    visit("occupant", self.occupant);
    visit("pinned", self.pinned);
    visit("reserved", self.reserved);
    visit("target", self.target);
    visit("holder", self.holder);
    visit("weak", self.weak);
    visit("slot_visited", self.slot_visited);
    visit("id_at", self.id_at);
    visit("found", self.found);
    visit("id_visited", self.id_visited);
    visit("last_id", self.last_id);
    visit("claim", self.claim);
    visit("draft", self.draft);
    visit("born", self.born);
    visit("home", self.home);
    visit("meant", self.meant);
    visit("first_id", self.first_id);
    visit("first_owner", self.first_owner);
    visit("drafter", self.drafter);
    visit("saved_use", self.saved_use);
    visit("saved_target", self.saved_target);
    visit("saved_found", self.saved_found);
  }
};

}  // namespace midden::models
