#include "bench/driver/plot.h"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <stdexcept>

#include "bench/driver/tool.h"

namespace midden::bench {
namespace {

constexpr int panel_height_px = 270;
constexpr double group_width = 0.85;
constexpr std::array bar_colours{"#d9531e", "#7a9e7e", "#a6c8e4", "#5b93c4", "#27527d", "#a0a0a0"};

// Each bar bears its figure, since one tall bar flattens the rest.
constexpr const char* plot_style = R"(
set style fill solid noborder
set border 1
set xtics nomirror scale 0
unset ytics
set yrange [0:*]
set offsets 0, 0, graph 0.12, 0
set key below horizontal reverse Left samplen 1
figure(y) = sprintf(y < 1 ? '%.2f' : y < 10 ? '%.1f' : '%.0f', y)
)";

std::string script_of(const BarPanel& panel, const Names& legend) {
  const double width = group_width / static_cast<double>(legend.size());
  const auto shift_of = [&](std::size_t bar) {
    return (static_cast<double>(bar) + 0.5) * width - group_width / 2;
  };

  // Labels are set one by one: gnuplot 5.4 crashes on a column of them that has no value.
  std::string labels = "unset label\n";
  std::string data;
  for (std::size_t x = 0; x != panel.groups.size(); ++x) {
    data += panel.groups[x].name;
    for (std::size_t bar = 0; bar != legend.size(); ++bar) {
      const std::optional<double> height = panel.groups[x].heights.at(bar);
      data += height ? fmt::format(" {}", *height) : " NaN";
      if (!height) continue;
      labels +=
          fmt::format("set label figure({0}) at {1} + {2}, {0} center offset 0,0.5 font ',9'\n",
                      *height, x, shift_of(bar));
    }
    data += '\n';
  }

  std::string script = fmt::format(
      "$bars << END\n{}END\n{}set title '{}' font ',15'\nset boxwidth {}\n"
      "set xrange [-0.5:{} - 0.5]\nplot $bars using 0:(0):xtic(1) with dots notitle",
      data, labels, panel.title, width, panel.groups.size());
  for (std::size_t bar = 0; bar != legend.size(); ++bar) {
    script +=
        fmt::format(", $bars using ($0 + {}):{} with boxes linecolor '{}' title '{}'",
                    shift_of(bar), bar + 2, bar_colours.at(bar % bar_colours.size()), legend[bar]);
  }
  return script + '\n';
}

}  // namespace

void require_plottable(const std::filesystem::path& svg_file) {
  if (svg_file.extension() != ".svg") {
    throw std::runtime_error(fmt::format("the plot '{}' must end in .svg", svg_file.string()));
  }
  if (const auto folder = absolute(svg_file).parent_path(); !is_directory(folder)) {
    throw std::runtime_error(fmt::format("there is no folder {} for the plot", folder.string()));
  }
  output_of({"env", {"gnuplot", "--version"}}, "a plot needs gnuplot, which `ci/setup peers` gets");
}

void plot_bars(const std::filesystem::path& svg_file, const Names& legend,
               const std::vector<BarPanel>& panels) {
  std::string script = fmt::format(
      "set terminal svg size 1000,{} font 'sans-serif,13' noenhanced background 'white'\n"
      "{}set multiplot layout {},1\n",
      panel_height_px * panels.size(), plot_style, panels.size());
  for (const BarPanel& panel : panels) script += script_of(panel, legend);
  script += "unset multiplot\n";

  const std::string svg = output_of(
      {.program = "gnuplot", .arguments = {"--default-settings"}, .input = script}, "cannot plot");
  if (!(std::ofstream(svg_file) << svg << '\n' << std::flush)) {
    throw std::runtime_error("cannot write " + svg_file.string());
  }
}

}  // namespace midden::bench
