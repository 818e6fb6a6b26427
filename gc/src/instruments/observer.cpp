#include "midden/observer.h"

#include <cstdio>

namespace midden::inline MIDDEN_FLAVOUR {

void Observer::on_slow_mutator(std::string_view name, std::chrono::milliseconds waited) {
  std::fprintf(stderr,
               "midden: a pause has waited %lld ms for mutator \"%.*s\", which must poll, or block "
               "only in a NativeRegion\n",
               static_cast<long long>(waited.count()), static_cast<int>(name.size()), name.data());
}

}  // namespace midden::inline MIDDEN_FLAVOUR
