// Finds a header or a length that the program has overwritten, without trusting either.
//
// The checker records what each object's header and length should be, and compares. It sees every
// survivor of a cycle, and every object from allocation's slow path, which under zeal is all of
// them. For an object that the fast path has made since the last cycle there is no record. Its
// header must then lead to something like a Type, and its size must fit where it lies.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// An object as it should be.
struct ObjectRecord {
  Ref object;
  const Type* type = nullptr;  // null if its header is damaged and was never recorded
  std::size_t length = 0;
  std::size_t bytes = 0;  // zero if that is not known

  static ObjectRecord of(Ref intact) {
    return {intact, &intact.type(), intact.length(), intact.bytes()};
  }
  Address end() const { return object.start() + bytes; }
};

struct Damage {
  enum class Part : std::uint8_t { header, length, type };

  Part part;
  ObjectRecord victim;
  // For a header: the object before it, if that is near enough to have been overrun.
  std::optional<ObjectRecord> overrun{};

  const char* headline() const;
  // The lines that follow the headline, on stderr. The first names the object to look into.
  void print() const;
};

class HeaderChecker {
 public:
  explicit HeaderChecker(const Spaces& spaces) : spaces_(spaces) {}
  HeaderChecker(const HeaderChecker&) = delete;
  HeaderChecker& operator=(const HeaderChecker&) = delete;
  ~HeaderChecker() { take_newborns(); }

  // Any mutator, while it runs. It takes no lock, so a fork may come at any moment.
  void record_newborn(Ref object);

  // The rest require a stopped world. If memory runs out, records are missing, and nothing worse.

  // After a cycle.
  void record_survivors();
  // Before a cycle. Gives the damage at the lowest address, which is where an overrun starts.
  std::optional<Damage> find_damage();
  // A length can grow by just so much that the heap still parses. Then a sound reference to a
  // neighbour, `inner`, seems to point into the middle of `outer`.
  std::optional<Damage> find_swallowing(Ref outer, Ref inner) const;

 private:
  struct Newborn {
    ObjectRecord record;
    Newborn* older;
  };

  void take_newborns();
  static std::optional<Damage> check_recorded(const ObjectRecord& record);
  std::optional<Damage> check_unrecorded(Ref object, Address run_end);

  const Spaces& spaces_;
  std::atomic<Newborn*> newest_ = nullptr;
  // Both in address order.
  std::vector<ObjectRecord> survivors_;
  std::vector<ObjectRecord> newborns_;  // taken from the list above, in a pause
  // Headers that this search has already accepted, by hash.
  std::array<Word, 509> accepted_headers_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
