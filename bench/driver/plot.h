// Draws the comparison with the peers as bar charts, using gnuplot.

#pragma once

#include "bench/driver/peer_comparison.h"

namespace midden::bench {

// Throws std::runtime_error if the plot could not be drawn. Call it before the runs, which take
// minutes. It writes nothing.
void require_plottable(const std::filesystem::path& svg_file);

// Draws one panel each for wall time, longest pause and peak RSS. Throws std::runtime_error.
void plot_peers(const std::filesystem::path& svg_file, const std::list<PeerComparison>& rows,
                std::span<const Peer> peers);

}  // namespace midden::bench
