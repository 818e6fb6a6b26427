#include "fuzz/stress/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

namespace midden::stress {
namespace {

constexpr std::size_t max_input_bytes = std::size_t{256} << 20U;
constexpr std::chrono::seconds short_silence{1};

// It waits in slices, so that a freeze of the machine uses up only one.
bool becomes_readable(std::chrono::milliseconds silence) {
  constexpr std::chrono::milliseconds slice{100};
  pollfd input{STDIN_FILENO, POLLIN, 0};
  for (; silence.count() > 0; silence -= slice) {
    if (poll(&input, 1, slice.count()) > 0) return true;
  }
  return false;
}

// Says whether it reached the end before such a silence.
bool read_until_silent(std::string& input, std::chrono::seconds silence) {
  for (std::array<char, 65536> chunk{}; becomes_readable(silence);) {
    const auto bytes = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk.data(), chunk.size()));
    if (bytes == 0) return true;
    if (bytes < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot read standard input");
    }
    input.append(chunk.data(), static_cast<std::size_t>(bytes));
    if (input.size() > max_input_bytes) throw std::runtime_error("standard input is over 256 MiB");
  }
  return false;
}

}  // namespace

std::string read_input(std::chrono::seconds patience, const std::function<bool()>& is_needed) {
  // nohup leaves it open for writing only.
  const bool is_write_only = (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY;
  if (is_write_only || isatty(STDIN_FILENO) != 0) return "";

  std::string input;
  if (read_until_silent(input, short_silence)) return input;
  if (!is_needed()) {
    std::fputs("midden-stress: standard input is idle, and the program reads none; going on\n",
               stderr);
    return input;
  }
  std::fputs("midden-stress: waiting for the end of standard input; `< /dev/null` gives none\n",
             stderr);
  if (read_until_silent(input, patience)) return input;
  throw std::runtime_error(fmt::format(
      "standard input has been idle for {} s, which is the --time-limit", patience.count()));
}

std::string name_of_input(const std::string& input) {
  if (input.empty()) return "/dev/null";
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical("/dev/stdin", error);
  return std::filesystem::is_regular_file(path, error) ? path.string() : "";
}

}  // namespace midden::stress
