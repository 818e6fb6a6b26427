// Bar charts, drawn by gnuplot.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/driver/names.h"

namespace midden::bench {

struct BarGroup {
  std::string name;
  std::vector<std::optional<double>> heights;  // in the order of the legend
};

struct BarPanel {
  std::string title;
  std::vector<BarGroup> groups{};
};

// These throw std::runtime_error. The first is for before a long run, and writes nothing.
void require_plottable(const std::filesystem::path& svg_file);
// The panels go one above another. The first entry of the legend stands out.
void plot_bars(const std::filesystem::path& svg_file, const Names& legend,
               const std::vector<BarPanel>& panels);

}  // namespace midden::bench
