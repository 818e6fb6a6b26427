// Lists the objects in a heap, and explains why an object is alive.
//
//   if (const auto path = midden::why_alive(mutator, suspect)) std::cerr << to_string(*path);
//
// walk_heap and why_alive are safepoints, and stop the world. Neither may be called in a
// NoCollectionScope.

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

// Visits every object that has not been freed, in address order. Right after a major, those are
// exactly the reachable objects. The callback may read objects, but must not allocate or store.
void walk_heap(Mutator& mutator, const ObjectCallback& callback);

enum class RootKind : std::uint8_t { rooted, persistent, pinned, callback, finalizer_queue };

enum class EdgeKind : std::uint8_t {
  root,
  slot,       // `position` is the slot's byte offset in the previous object
  traced,     // `position` is the index of the visit by the previous object's trace callback
  ephemeron,  // the previous object is an ephemeron with a reachable key, and this is its value
};

// A chain of references from a root to an object. Its pointers are valid until the next safepoint.
struct RetentionPath {
  struct Step {
    EdgeKind edge;
    std::size_t position;
    ObjectInfo target;
  };

  RootKind root_kind;
  std::string root_name;    // the name of the Rooted's mutator, or of the RootCallback
  std::vector<Step> steps;  // from the root's object to the one asked about
};

// Returns a path from a root to the object, or nullopt if there is none. The root that `object`
// itself views is ignored. The path is a shortest one, unless it passes through an ephemeron.
//
// The search allocates memory in proportion to the heap, and may throw std::bad_alloc.
std::optional<RetentionPath> why_alive(Mutator& mutator, Handle<void*> object);

// Formats a path as one line for the root and one for each step.
std::string to_string(const RetentionPath& path);

}  // namespace midden::inline MIDDEN_FLAVOUR
