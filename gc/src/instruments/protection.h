// MIDDEN_PROTECT_FROMSPACE: makes a stale pointer fault, and explains the fault.
//
// Vacated pages are quarantined. A dead object that shares a page with a live one cannot be, so its
// words are overwritten with *poison*: an address in a zone that always faults, where each record
// has a range. Following any reference out of the dead object then tells which object it was.

#pragma once

#include "instruments/freed_object_log.h"
#include "instruments/quarantine.h"
#include "platform/signals.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Protection {
 public:
  Protection(const Instruments& instruments, Spaces& spaces, const FreedObjectLog& freed_log,
             SharedProbes& probes);

  // Inside a pause.
  void after_sweep();
  void end_cycle(std::uint64_t cycle) { quarantine_.end_cycle(cycle); }

  // In a signal handler. If the fault lies in this heap, prints a report and says so.
  bool explain(const platform::Fault& fault) const;

  // Whose poison this address is, if it is poison at all.
  std::optional<FreedObjectLog::Number> poison_at(Address address) const;

 private:
  Address address_behind(const platform::Fault& fault) const;
  void poison(const FreedObject& dead, FreedObjectLog::Number number);

  platform::Symbols symbols_;
  Spaces& spaces_;
  const FreedObjectLog& freed_log_;
  SharedProbes& probes_;
  Quarantine quarantine_;
  platform::Reservation poison_zone_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
