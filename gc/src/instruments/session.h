// The instruments' dealings with the whole process: its first words, its fatal signals, and its
// verdict at exit.

#pragma once

#include <string>

#include "midden/internal/list.h"
#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// With or without instruments, and whether or not the heap can be made.
void note_heap_wanted();

// In the child of a fork, where a thread that is gone may have been explaining a signal.
void reset_sessions_in_child();

// A heap's part in all that, for as long as it lives. Without instruments it has none.
class Session : private Link<> {
 public:
  explicit Session(const HeapState& heap);
  ~Session();

 private:
  friend class List<Session>;
  friend class Sessions;

  const HeapState& heap_;
  std::string variables_;  // that repeat the run
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
