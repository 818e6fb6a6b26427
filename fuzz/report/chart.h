#pragma once

#include <span>
#include <string_view>

#include "fuzz/folder/bug.h"
#include "fuzz/report/html.h"

namespace midden::fuzz {

struct ChartPoint {
  Seconds at;
  double value;
};

// A line over time, from zero on both axes. Requires a point, and points in order.
Html draw_chart(std::string_view title, std::span<const ChartPoint> points);

}  // namespace midden::fuzz
