#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace midden::props {

// Of one round, in which each property runs once.
struct Options {
  std::uint64_t seed = 1;
  int cases = 200;
  std::filesystem::path out = ".";  // for counterexamples
  // The properties that have not begun by then are skipped.
  std::optional<std::chrono::steady_clock::time_point> deadline{};

  // How to run the tests that match a GoogleTest filter again, on the same cases.
  std::string replay_command(std::string_view filter) const {
    return fmt::format("midden-props --gtest_filter='{}' --seed {} --cases {}", filter, seed,
                       cases);
  }
};

}  // namespace midden::props
