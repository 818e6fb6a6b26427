#include "fuzz/report/chart.h"

#include <algorithm>
#include <cmath>

#include "fuzz/report/text.h"

namespace midden::fuzz {
namespace {

// The edges of the plot area, within the SVG's view box of 340 by 170.
constexpr double plot_left = 56;
constexpr double plot_right = 328;
constexpr double plot_top = 10;
constexpr double plot_bottom = 146;

// Rounds the value up to a round number. Half of that must be whole, as it labels the middle line.
double axis_top_for(double value) {
  const double decade = std::pow(10, std::floor(std::log10(std::max(value, 10.0))));
  for (const double leading : {1.0, 2.0, 3.0, 4.0, 6.0, 8.0}) {
    if (value <= leading * decade) return leading * decade;
  }
  return 10 * decade;
}

}  // namespace

Html draw_chart(std::string_view title, const std::vector<ChartLine>& lines,
                std::string (*name_position)(double at)) {
  double end = 1;
  double top = 0;
  for (const ChartLine& line : lines) {
    end = std::max(end, line.points.back().at);
    top = std::max(top, axis_top_for(std::ranges::max(line.points, {}, &ChartPoint::value).value));
  }
  const auto x_of = [&](double at) { return std::lerp(plot_left, plot_right, at / end); };
  const auto y_of = [&](double value) { return std::lerp(plot_bottom, plot_top, value / top); };

  Html drawing;
  for (const double value : {0.0, top / 2, top}) {
    drawing += markup(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                      R"(<text x="{0}" y="{2}" dx="-6" dy="4" text-anchor="end">{3}</text>)",
                      plot_left, plot_right, y_of(value), with_commas(value));
  }
  drawing += markup(R"(<text x="{0}" y="{2}" dy="18">{3}</text>)"
                    R"(<text x="{1}" y="{2}" dy="18" text-anchor="end">{4}</text>)",
                    plot_left, plot_right, plot_bottom, name_position(0), name_position(end));

  Html legend;
  for (std::size_t index = 0; index != lines.size(); ++index) {
    const auto& [label, points] = lines[index];
    Html path;
    for (const ChartPoint& point : points)
      path += markup("{:.1f},{:.1f} ", x_of(point.at), y_of(point.value));
    drawing += markup(
        R"(<g class="line-{}"><polyline points="{}"/><circle cx="{:.1f}" cy="{:.1f}" r="2.5"/></g>)",
        index, path, x_of(points.back().at), y_of(points.back().value));
    if (lines.size() > 1)
      legend += markup(R"( <span class="line-{}">&mdash; {}</span>)", index, label);
  }
  return markup(R"(<figure class="chart"><figcaption>{0}{1}</figcaption>)"
                R"(<svg viewBox="0 0 340 170" role="img" aria-label="{0}">{2}</svg></figure>)",
                title, legend, drawing);
}

}  // namespace midden::fuzz
