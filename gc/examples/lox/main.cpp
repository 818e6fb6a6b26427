// midden-lox FILE

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string_view>

#include "lox/lox.h"

namespace {

constexpr int bad_usage_status = 2;

constexpr std::string_view usage = R"(Usage: midden-lox FILE

Runs a Lox program on Midden's heap. The natives are clock(), getc(), chr(code), exit(status) and
print_error(text).

Example:
  echo 'print "a" + "b";' > ab.lox && midden-lox ab.lox

Exit status: 0, 2 for bad usage, 65 for a compile error, 70 for a runtime error, or that of exit().
)";

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view path = argc == 2 ? argv[1] : "";
  if (path == "--help" || path == "-h") {
    std::cout << usage;
    return 0;
  }
  if (path.empty()) {
    std::cerr << usage;
    return bad_usage_status;
  }
  std::ifstream file(argv[1], std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    std::cerr << "midden-lox: cannot read " << path << ": " << std::strerror(file ? EISDIR : errno)
              << '\n';
    return bad_usage_status;
  }
  std::ios::sync_with_stdio(false);
  const int status =
      lox::run({std::istreambuf_iterator(file), {}}, {std::cin, std::cout, std::cerr});
  if (std::cout.flush()) return status;
  std::cerr << "midden-lox: cannot write the program's output\n";
  return lox::runtime_error_status;
} catch (const std::exception& error) {
  std::cerr << "midden-lox: " << error.what() << '\n';
  return bad_usage_status;
}
