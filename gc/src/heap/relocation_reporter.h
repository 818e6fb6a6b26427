// Sends the events of midden/relocation_events.h. Outside the checked flavour, every call is a
// no-op.

#pragma once

#include "heap/object.h"
#include "midden/relocation_events.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class RelocationReporter {
  using Kind = relocation::EventKind;
  using Helper = relocation::Helper;

 public:
  void set_listener(relocation::Listener& listener) { listener_ = &listener; }
  bool is_heard() const { return flavour == Flavour::checked && listener_ != nullptr; }

  // The listener infers who won a race from the order of these events. So no switch point may come
  // between the access to a header or mark and the call that reports it.
  void claimed(Helper by, Ref object) const { send(Kind::claimed, by, object); }
  void lost_race(Helper by, Ref object) const { send(Kind::lost_race, by, object); }
  void copied(Helper by, Ref object, Ref copy) const { send(Kind::copied, by, object, copy); }
  void forwarded(Helper by, Ref object, Ref copy) const { send(Kind::forwarded, by, object, copy); }
  void kept(Helper by, Ref object) const { send(Kind::kept, by, object); }
  void released(Helper by, Ref object) const { send(Kind::released, by, object); }

  void block_reserved(Address start) const { send(Kind::block_reserved, {}, {}, Ref(start)); }
  void block_reused(Address start) const { send(Kind::block_reused, {}, {}, Ref(start)); }
  void evacuated(Ref object, Ref copy) const { send(Kind::evacuated, {}, object, copy); }
  void compaction_committed() const { send(Kind::compaction_committed); }
  void compaction_aborted() const { send(Kind::compaction_aborted); }

  void send(Kind kind, Helper by = {}, Ref object = {}, Ref place = {},
            std::uint64_t number = 0) const {
    if (!is_heard()) return;
    listener_->on_event({kind, by, relocation::Address{object.address()},
                         relocation::Address{place.address()}, number});
  }

 private:
  relocation::Listener* listener_ = nullptr;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
