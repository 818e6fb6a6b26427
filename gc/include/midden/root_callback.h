// A RootCallback reports roots that the runtime keeps in its own structures, such as a VM's stack.
//
//   const midden::RootCallback roots(mutator, "vm stack", [&](midden::Visitor& visitor) {
//     for (Value& value : stack) visitor.visit(value);
//   });
//
// Every cycle calls the callback, so these roots need no write barrier. midden/visitor.h says what
// a callback may do. A RootCallback is registered with the heap, and may outlive both the mutator
// and the heap.

#pragma once

#include <atomic>
#include <functional>

#include "midden/internal/list.h"
#include "midden/mutator.h"
#include "midden/visitor.h"

namespace midden::inline MIDDEN_FLAVOUR {

namespace internal {
class RootRegistry;
}

class RootCallback : private internal::Link<> {
 public:
  // `name` appears in why_alive's answers, and must outlive the callback.
  RootCallback(Mutator& mutator, const char* name, std::function<void(Visitor&)> visit_roots);
  ~RootCallback();

 private:
  friend class internal::List<RootCallback>;
  friend class internal::RootRegistry;

  const char* name_;
  std::function<void(Visitor&)> visit_roots_;
  std::atomic<internal::RootRegistry*> registry_;  // null once the heap is gone
};

}  // namespace midden::inline MIDDEN_FLAVOUR
