// The random choices of a schedule. Stored scenarios rely on every detail of how they are drawn.

#pragma once

#include <cstdint>
#include <random>

namespace midden::repro {

class ScheduleDraws {
 public:
  explicit ScheduleDraws(std::uint64_t seed)
      : generator_(static_cast<std::uint32_t>(seed ^ (seed >> 32U))) {}

  std::uint64_t below(std::uint64_t bound) { return generator_() % bound; }

 private:
  std::minstd_rand generator_;
};

// A thread that starts exchanges its priority with one of those that there are, itself included.
struct RankDraw {
  std::uint64_t threads = 1;
  std::uint64_t chosen = 0;
};

}  // namespace midden::repro
