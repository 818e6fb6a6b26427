// The instruments' process-wide duties: the start-up message, the handling of fatal signals, and
// the verdict at exit.

#pragma once

#include <string>

#include "collect/listener.h"
#include "heap/shared_probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Records that the program tried to create a heap. Call this for every attempt, with or without
// instruments.
void note_heap_wanted();

class Protection;
class Zeal;

// Enrols one instrumented heap in those duties, for the lifetime of the heap.
class Session final : public Listener, private Link<> {
 public:
  // `zeal` and `protection` are null if those instruments are off.
  Session(const Instruments& instruments, const SharedProbes& probes, const Zeal* zeal,
          const Protection* protection);
  ~Session() override;

  // The verdict needs this count to report whether the run exercised the write barrier.
  void amend(CycleRequest& request) override { request.counts_remembered = true; }

 private:
  friend class List<Session>;
  friend class Sessions;

  const Instruments& instruments_;
  const SharedProbes& probes_;
  const Zeal* zeal_;
  const Protection* protection_;
  std::string variables_;  // the MIDDEN_* settings that reproduce the run
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
