#pragma once

#include <vector>

#include "fuzz/report/html.h"

namespace midden::fuzz {

struct ChartPoint {
  double at;
  double value;
};

struct ChartLine {
  std::string_view label;  // for the legend, if the chart has several lines
  std::vector<ChartPoint> points{};
};

// Draws a line chart as inline SVG, with both axes starting at zero. It takes up to three lines,
// each with at least one point and its points in order. `name_position` labels the horizontal axis.
Html draw_chart(std::string_view title, const std::vector<ChartLine>& lines,
                std::string (*name_position)(double at));

}  // namespace midden::fuzz
