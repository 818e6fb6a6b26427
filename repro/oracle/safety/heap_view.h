// All that the first two tiers may ask of a collector after a cycle.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "repro/oracle/safety/graph.h"

namespace midden::repro {

struct QueuedSnapshot {
  FinalizerToken token;
  Reference object;
};

// What a reference turns out to lead to.
enum class Presence : std::uint8_t { nothing, another, damaged, intact };

struct Stray {
  std::string description;  // "pair of 32 bytes at 0x..."
  std::string space;
};

class HeapView {
 public:
  // The bits of a word that hold its Reference.
  virtual RawWord reference_mask() const = 0;
  // Roots are in the order of Graph::roots.
  virtual RawWord load_root(std::size_t index) const = 0;
  // Requires a holder that was found intact.
  virtual RawWord load(const Node& holder, std::size_t slot) const = 0;
  // Goes by the serial number. An object answers for one node only.
  virtual Presence look_for(Node& node, Reference reference) = 0;

  virtual std::span<const QueuedSnapshot> queued_finalizers() const = 0;
  // The serials of the objects whose destructors ran in this cycle.
  virtual std::span<const std::uint64_t> destroyed() const = 0;
  virtual Reference find(IdValue id) const = 0;
  virtual IdValue peek_id(Reference object) const = 0;
  // An object that is still in the heap, and was never looked for.
  virtual std::optional<Stray> find_stray() const = 0;

 protected:
  ~HeapView() = default;
};

}  // namespace midden::repro
