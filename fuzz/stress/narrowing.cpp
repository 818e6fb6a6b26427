#include "fuzz/stress/narrowing.h"

#include <algorithm>
#include <optional>

namespace midden::stress {
namespace {

enum class Keep : std::uint8_t { piece, rest };

class Narrowing {
 public:
  Narrowing(const std::function<bool(const Points&)>& fails,
            const std::function<bool()>& out_of_time)
      : fails_(fails), out_of_time_(out_of_time) {}

  Narrowed run(Points points) const {
    if (fails_({})) return {{}, true};
    // Under protection the culprit is most often the last.
    if (points.size() > 1 && fails_({points.back()})) return {{points.back()}, true};

    for (std::size_t pieces = 2; points.size() > 1;) {
      pieces = std::min(pieces, points.size());
      if (std::optional<Points> piece = first_failing(points, pieces, Keep::piece)) {
        points = std::move(*piece);
        pieces = 2;
      } else if (std::optional<Points> rest = first_failing(points, pieces, Keep::rest)) {
        points = std::move(*rest);
        pieces = std::max<std::size_t>(pieces - 1, 2);
      } else if (out_of_time_() || pieces == points.size()) {
        const bool minimal = !out_of_time_() && points.size() <= max_listed_points;
        return {std::move(points), minimal};
      } else {
        pieces *= 2;
      }
    }
    return {std::move(points), true};
  }

 private:
  // From the last piece to the first.
  std::optional<Points> first_failing(const Points& points, std::size_t pieces, Keep keep) const {
    if (keep == Keep::rest && pieces == 2) return std::nullopt;
    const auto boundary = [&](std::size_t index) {
      return points.begin() + static_cast<std::ptrdiff_t>(points.size() * index / pieces);
    };
    for (std::size_t index = pieces; index-- != 0 && !out_of_time_();) {
      Points candidate(boundary(index), boundary(index + 1));
      if (keep == Keep::rest) {
        candidate.assign(points.begin(), boundary(index));
        candidate.insert(candidate.end(), boundary(index + 1), points.end());
      }
      if (candidate.size() <= max_listed_points && fails_(candidate)) return candidate;
    }
    return std::nullopt;
  }

  const std::function<bool(const Points&)>& fails_;
  const std::function<bool()>& out_of_time_;
};

}  // namespace

Narrowed narrow(Points points, const std::function<bool(const Points&)>& fails,
                const std::function<bool()>& out_of_time) {
  return Narrowing(fails, out_of_time).run(std::move(points));
}

}  // namespace midden::stress
