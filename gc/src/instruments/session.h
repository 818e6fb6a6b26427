// The instruments' dealings with the whole process: its first words, its fatal signals, and its
// verdict at exit.

#pragma once

#include <string>

#include "collect/listener.h"
#include "heap/shared_probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// With or without instruments, and whether or not the heap can be made.
void note_heap_wanted();

class Protection;
class Zeal;

// An instrumented heap's part in all that, for as long as the heap lives.
class Session final : public Listener, private Link<> {
 public:
  // The last two are null if they are off.
  Session(const Instruments& instruments, const SharedProbes& probes, const Zeal* zeal,
          const Protection* protection);
  ~Session() override;

  // The verdict says whether the write barrier was put to the test.
  void amend(CycleRequest& request) override { request.counts_remembered = true; }

 private:
  friend class List<Session>;
  friend class Sessions;

  const Instruments& instruments_;
  const SharedProbes& probes_;
  const Zeal* zeal_;
  const Protection* protection_;
  std::string variables_;  // that repeat the run
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
