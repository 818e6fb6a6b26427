#include "bench/peers/serve.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <numeric>

#include "bench/rows/peak_rss.h"

namespace midden::bench::peers {
namespace {

using Json = nlohmann::json;

constexpr int failed_status = 1;
constexpr int bad_usage_status = 2;

Json measure(const Program& program, const std::vector<double>* pauses_ms) {
  const auto start = std::chrono::steady_clock::now();
  const Checksum checksum = program.run();
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;

  Json metrics = {{"wall_ms", wall.count()}, {"peak_rss_bytes", peak_rss_bytes()}};
  if (pauses_ms != nullptr) {
    metrics["total_pause_ms"] = std::accumulate(pauses_ms->begin(), pauses_ms->end(), 0.0);
    metrics["max_pause_ms"] = pauses_ms->empty() ? 0.0 : std::ranges::max(*pauses_ms);
    if (!pauses_ms->empty()) metrics["first_pause_ms"] = pauses_ms->front();
  }
  return {{"protocol", 1},           {"checksum", fmt::format("{:016x}", checksum.value())},
          {"faults", Json::array()}, {"unmet", Json::array()},
          {"metrics", metrics},      {"probes", Json::object()}};
}

}  // namespace

int serve(int argc, char** argv, std::span<const Program> programs,
          const std::vector<double>* pauses_ms) try {
  if (argc != 3 || std::string_view(argv[1]) != "run") {
    fmt::print(stderr, "usage: {} run ROW\n", argv[0]);
    return bad_usage_status;
  }
  const auto program = std::ranges::find(programs, argv[2], &Program::row);
  if (program == programs.end()) {
    fmt::print(stderr, "no row is called {}\n", argv[2]);
    return bad_usage_status;
  }
  fmt::print("{}\n", measure(*program, pauses_ms).dump());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return failed_status;
}

}  // namespace midden::bench::peers
