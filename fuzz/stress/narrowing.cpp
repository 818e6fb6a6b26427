#include "fuzz/stress/narrowing.h"

#include <utility>

#include "support/delta_debugging.h"

namespace midden::stress {

Narrowed narrow(Points points, const std::function<bool(const Points&)>& fails,
                const std::function<bool()>& out_of_time) {
  if (fails({})) return {{}, true};
  // Protection faults at the first stale access, so the last collection is the likeliest cause.
  if (points.size() > 1 && fails({points.back()})) return {{points.back()}, true};

  const auto try_without = [&](Chunk chunk) {
    if (out_of_time()) return;
    const auto inside = std::span(points).subspan(chunk.begin, chunk.end - chunk.begin);
    // If the points outside the chunk are too many to list, try the chunk alone.
    const bool rest_fits = points.size() - inside.size() <= max_listed_points;
    Points fewer = rest_fits ? without(points, chunk) : Points(inside.begin(), inside.end());
    if (!fewer.empty() && fewer.size() <= max_listed_points && fails(fewer)) points.swap(fewer);
  };
  // Removing one point can make another needless, so repeat until a whole pass removes none.
  for (std::size_t before = 0; std::exchange(before, points.size()) != points.size();) {
    delta_debug(points, try_without);
  }
  const bool minimal = points.size() == 1 || (!out_of_time() && points.size() <= max_listed_points);
  return {std::move(points), minimal};
}

}  // namespace midden::stress
