// Implements MIDDEN_VERIFY, which checks the embedder's roots, types and barriers around each
// cycle.
//
// Before a cycle, the verifier first checks every header and length, because all else relies on
// them. Before and after a cycle, it walks the reachable objects and requires that:
//   - each root and each described reference points at the start of an object;
//   - each reference from an old object to a young one went through a write barrier;
//   - after a cycle, no word holds the address of an object that the cycle moved or freed.
//
// The last check finds a reference that its type does not describe, or that has lost its tag.

#pragma once

#include <cstdint>

#include "collect/trace.h"
#include "instruments/address_set.h"
#include "instruments/freed_object_log.h"
#include "instruments/header_checker.h"
#include "midden/inspect.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Protection;

// Requires a stopped world, with no cycle under way. When a check fails, it prints a report and
// aborts.
class Verifier {
 public:
  // `protection` may be null.
  Verifier(const TraceParts& parts, SharedProbes& probes, const FreedObjectLog& freed_log,
           const Protection* protection);

  // Unlike the other functions, this does not require a stopped world.
  void after_slow_allocation(Ref object) { headers_.record_newborn(object); }

  void before_cycle(std::uint64_t cycle);
  void after_cycle(std::uint64_t cycle, const AddressSet& vacated_starts);

 private:
  // Where a word was found.
  struct Place {
    EdgeKind edge;
    Ref holder{};              // unused for a root
    std::size_t position = 0;  // a byte offset, or the count of a callback's visits before it
    RootKind root_kind = RootKind::rooted;
    const char* root_name = "";
  };

  void walk();
  void check_roots();
  void check_references_of(Ref holder);
  void check_reference(const Place& place, Word word);
  void check_barrier(const Place& place, Word word, bool remembered) const;
  void check_untagged(const Place& place, Word word) const;
  bool was_just_vacated(Ref object) const;
  void scan_raw_words(Ref holder) const;

  std::optional<Ref> object_around(Address address) const;
  static void print_place(const Place& place);
  void print_headline(const char* mistake) const;
  void print_headline(const char* mistake, const Place& place) const;
  [[noreturn]] void fail_on_damage(const Damage& damage) const;
  [[noreturn]] void fail_on_bad_address(const Place& place, Address address) const;
  [[noreturn]] void fail_on_stale(const Place& place, const char* mistake, Address address,
                                  const std::optional<FreedObject>& freed) const;
  [[noreturn]] void fail(std::uint64_t blamed_cycle) const;

  const TraceParts& parts_;
  SharedProbes& probes_;
  const HeapGeometry& geometry_;
  MarkStack& stack_;
  const FreedObjectLog& freed_log_;
  const Protection* protection_;
  HeaderChecker headers_;
  AddressSet starts_;  // the start address of every object
  AddressSet reached_;

  std::uint64_t cycle_ = 0;
  const AddressSet* vacated_starts_ = nullptr;  // null during the check before a cycle
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
