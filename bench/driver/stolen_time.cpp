#include "bench/driver/stolen_time.h"

#include <unistd.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>

namespace midden::bench {

std::chrono::milliseconds stolen_time(const std::filesystem::path& statistics) {
  std::ifstream file(statistics);
  std::string label;
  std::array<std::int64_t, 8> ticks{};  // from user to steal, as proc(5) lists them
  file >> label;
  for (std::int64_t& column : ticks) file >> column;
  if (!file) throw std::runtime_error("cannot read the stolen time from " + statistics.string());
  return std::chrono::milliseconds(ticks.back() * 1000 / sysconf(_SC_CLK_TCK));
}

}  // namespace midden::bench
