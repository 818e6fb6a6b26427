// Looking at a heap: what is in it, and why.
//
//   if (const auto path = midden::why_alive(mutator, suspect)) std::cerr << to_string(*path);
//
// Both calls are safepoints, and stop the world. Neither may be made in a NoCollectionScope.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "midden/mutator.h"
#include "midden/rooted.h"
#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR {

struct ObjectInfo {
  void* object;
  const Type* type;
  std::size_t bytes;  // header included
};

using ObjectCallback = std::function<void(const ObjectInfo&)>;

// Visits, in address order, every object that no collection has freed yet; right after a major,
// those are the reachable ones. The callback may read objects, and must not allocate or store.
void walk_heap(Mutator& mutator, const ObjectCallback& callback);

enum class RootKind : std::uint8_t { rooted, persistent, pinned, callback, finalizer_queue };

enum class EdgeKind : std::uint8_t {
  root,
  slot,       // `position` is its byte offset in the previous object
  traced,     // `position` counts the visits that the previous object's callback made before it
  ephemeron,  // the value of the previous object, an ephemeron whose key is reachable
};

// The pointers in it are valid until the next safepoint.
struct RetentionPath {
  struct Step {
    EdgeKind edge;
    std::size_t position;
    ObjectInfo target;
  };

  RootKind root_kind;
  std::string root_name;    // of the Rooted's mutator, or of the callback
  std::vector<Step> steps;  // from the root's object to the one asked about
};

// A path from a root to the object, other than the root behind `object` itself. It is a shortest
// one unless it passes an ephemeron. Nothing if there is none. Allocates in proportion to the heap,
// and may throw std::bad_alloc.
std::optional<RetentionPath> why_alive(Mutator& mutator, Handle<void*> object);

// One line for the root, and one for each step.
std::string to_string(const RetentionPath& path);

}  // namespace midden::inline MIDDEN_FLAVOUR
