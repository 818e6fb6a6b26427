// Implements MIDDEN_PROTECT_FROMSPACE, which makes a stale pointer fault and explains the fault.
//
// Vacated pages are quarantined, so that any access to them faults. A dead object that shares a
// page with a live one cannot be protected that way, so its words are overwritten with *poison*.
//
// Poison is an address in a zone that always faults. Each FreedObjectLog record has its own range
// of that zone, so the faulting address identifies the dead object that the word was read from.

#pragma once

#include "instruments/freed_object_log.h"
#include "instruments/quarantine.h"
#include "platform/signals.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Protection {
 public:
  Protection(const Instruments& instruments, Spaces& spaces, const FreedObjectLog& freed_log,
             SharedProbes& probes);

  // Protects the objects that were logged as moved or freed since the last call. This and end_cycle
  // require a pause.
  void protect_vacated();
  void end_cycle(std::uint64_t cycle) {
    protected_count_ = 0;
    quarantine_.end_cycle(cycle);
  }

  // If the fault concerns this heap, prints a report and returns true. Runs in a signal handler.
  bool explain(const platform::Fault& fault) const;

  // If the address is poison, returns the number of the dead object's record.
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
  std::size_t protected_count_ = 0;  // how many of this cycle's records are already protected
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
