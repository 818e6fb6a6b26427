#include "models/conformance/census.h"

namespace midden::models {

bool Census::add(const relocation::Event& event) {
  using enum relocation::EventKind;
  switch (event.kind) {
    case young_object:
    case old_object: objects[event.object].young = event.kind == young_object; return true;
    case id_peeked: objects[event.object].id = Id{event.number}; return true;
    case id_found: found[Id{event.number}] = event.place; return true;
    case pin: pins[event.number] = event.place; [[fallthrough]];
    case strong_slot:
    case weak_slot:
    case root:
    case queued_finalizer: references.push_back(event); return true;
    default: return false;
  }
}

}  // namespace midden::models
