// Walking the heap, and paths from its roots.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bridge.h"
#include "errors.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

static_assert(same_value(MIDDEN_ROOT_STACK, RootKind::rooted) &&
              same_value(MIDDEN_ROOT_PERSISTENT, RootKind::persistent) &&
              same_value(MIDDEN_ROOT_PIN, RootKind::pinned) &&
              same_value(MIDDEN_ROOT_CALLBACK, RootKind::callback) &&
              same_value(MIDDEN_ROOT_FINALIZER_QUEUE, RootKind::finalizer_queue));
static_assert(same_value(MIDDEN_EDGE_ROOT, EdgeKind::root) &&
              same_value(MIDDEN_EDGE_SLOT, EdgeKind::slot) &&
              same_value(MIDDEN_EDGE_TRACED, EdgeKind::traced) &&
              same_value(MIDDEN_EDGE_EPHEMERON, EdgeKind::ephemeron));

static_assert(offsetof(midden_path, text) == 40, "new fields go last");

midden_object_info to_c(const ObjectInfo& info) {
  return {info.object, wrap<const midden_type>(info.type), info.bytes};
}

// A midden_path that owns the steps and strings that it points to.
class OwningPath : public midden_path {
 public:
  explicit OwningPath(const std::optional<RetentionPath>& path) : midden_path{} {
    if (path) {
      for (const auto& [edge, position, target] : path->steps) {
        steps_.push_back({static_cast<midden_edge_kind>(edge), position, to_c(target)});
      }
      root_kind = static_cast<midden_root_kind>(path->root_kind);
      root_name_ = path->root_name;
      text_ = to_string(*path);
    }
    struct_bytes = sizeof(midden_path);
    steps = steps_.data();
    step_count = steps_.size();
    root_name = root_name_.c_str();
    text = text_.c_str();
  }
  OwningPath(const OwningPath&) = delete;
  OwningPath& operator=(const OwningPath&) = delete;

 private:
  std::vector<midden_path_step> steps_;
  std::string root_name_;
  std::string text_;
};

}  // namespace
}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

void midden_walk_heap(midden_mutator* mutator, void (*visit)(const midden_object_info*, void*),
                      void* data) noexcept {
  const auto forward = [visit, data](const midden::ObjectInfo& found) {
    const midden_object_info info = to_c(found);
    visit(&info, data);
  };
  // std::cref ensures that the std::function does not allocate.
  midden::walk_heap(*unwrap(mutator), std::cref(forward));
}

midden_path* midden_why_alive(midden_mutator* mutator, void* object, midden_error* error) noexcept {
  return catching(error, "the search for a path", [&]() -> midden_path* {
    require_in_heap(mutator, object);
    const midden::Rooted<void*> asking(*unwrap(mutator), object);
    return std::make_unique<OwningPath>(midden::why_alive(*unwrap(mutator), asking)).release();
  });
}

void midden_path_destroy(midden_path* path) noexcept { delete static_cast<OwningPath*>(path); }
