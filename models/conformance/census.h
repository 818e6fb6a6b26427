// All that the collector read back from its heap at one milestone.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/relocation/vocabulary.h"

namespace midden::models {

struct Census {
  struct Resident {
    bool young = false;
    Id id = Id::none;
  };

  // A slot of its `object`, or a root if that is null.
  using Reference = relocation::Event;

  relocation::EventKind milestone{};
  std::uint64_t cycle = 0;
  std::map<Address, Resident> objects{};
  std::vector<Reference> references{};
  std::map<Id, Address> found{};
  std::map<std::uint64_t, Address> pins{};  // by the address of the handle's word

  // False for an event that is no part of a census.
  bool add(const relocation::Event& event);
};

}  // namespace midden::models
