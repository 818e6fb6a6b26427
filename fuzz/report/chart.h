#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/report/html.h"

namespace midden::fuzz {

struct ChartPoint {
  double at;
  double value;
};

struct ChartLine {
  std::string_view label;  // for the legend, if the chart has several lines
  std::vector<ChartPoint> points;
};

// Up to three lines, from zero on both axes. Each requires a point, and points in order.
Html draw_chart(std::string_view title, std::span<const ChartLine> lines,
                std::string (*name_position)(double at));

}  // namespace midden::fuzz
