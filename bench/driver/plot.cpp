#include "bench/driver/plot.h"

#include <fmt/format.h>

#include "bench/driver/tool.h"
#include "midden/config.h"

namespace midden::bench {
namespace {

struct Panel {
  const char* title;
  const char* metric;
  double unit;  // each figure is divided by this
};

constexpr std::array panels{Panel{"Wall time, ms (less is better)", wall_metric, 1},
                            Panel{"Longest pause, ms", "max_pause_ms", 1},
                            Panel{"Peak RSS, MiB", "peak_rss_bytes", mib}};

constexpr int panel_height_px = 270;
constexpr double group_width = 0.85;
// Midden's bar comes first, in the colour that stands out.
constexpr std::array bar_colours{"#d9531e", "#7a9e7e", "#a6c8e4", "#5b93c4", "#27527d", "#a0a0a0"};

// There is no y axis. One tall bar flattens the others, so each bar is labelled with its figure.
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

// Bar 0 is Midden's. Each later bar is the fastest variant of one peer.
std::optional<double> figure_of(const PeerComparison& row, const char* metric,
                                std::span<const Peer> peers, std::size_t bar) {
  if (bar == 0) return row.midden().median(metric);
  const PeerResult* const result = row.fastest_of(peers[bar - 1]);
  return result != nullptr ? result->series.median(metric) : std::nullopt;
}

// A panel has a group of bars for each row.
std::string script_of(const Panel& panel, const std::list<PeerComparison>& rows,
                      std::span<const Peer> peers) {
  const double width = group_width / static_cast<double>(peers.size() + 1);
  const auto shift_of = [&](std::size_t bar) {
    return (static_cast<double>(bar) + 0.5) * width - group_width / 2;
  };

  // The labels are set one by one, because gnuplot 5.4 crashes on a column of labels with no value.
  std::string labels = "unset label\n";
  std::string data;
  for (std::size_t x = 0; const PeerComparison& row : rows) {
    data += row.midden().row;
    for (std::size_t bar = 0; bar <= peers.size(); ++bar) {
      const std::optional<double> figure = figure_of(row, panel.metric, peers, bar);
      data += figure ? fmt::format(" {}", *figure / panel.unit) : " NaN";
      if (!figure) continue;
      labels +=
          fmt::format("set label figure({0}) at {1} + {2}, {0} center offset 0,0.5 font ',9'\n",
                      *figure / panel.unit, x, shift_of(bar));
    }
    data += '\n';
    ++x;
  }

  std::string script = fmt::format(
      "$bars << END\n{}END\n{}set title '{}' font ',15'\nset boxwidth {}\n"
      "set xrange [-0.5:{} - 0.5]\nplot $bars using 0:(0):xtic(1) with dots notitle",
      data, labels, panel.title, width, rows.size());
  Names legend{"Midden"};
  for (const Peer& peer : peers)
    legend.push_back(peer.name + (peer.is_built() ? "" : " (missing)"));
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

void plot_peers(const std::filesystem::path& svg_file, const std::list<PeerComparison>& rows,
                std::span<const Peer> peers) {
  Command gnuplot{"gnuplot", {"--default-settings"}};
  gnuplot.input = fmt::format(
      "set terminal svg size 1000,{} font 'sans-serif,13' noenhanced background 'white'\n"
      "{}set multiplot layout {},1\n",
      panel_height_px * panels.size(), plot_style, panels.size());
  for (const Panel& panel : panels) gnuplot.input += script_of(panel, rows, peers);
  gnuplot.input += "unset multiplot\n";
  write_text(svg_file, output_of(gnuplot, "cannot plot") + '\n');
}

}  // namespace midden::bench
