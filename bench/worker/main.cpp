// bench-worker: runs one row, once. midden-bench starts a fresh one for every run.

#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>

#include "bench/rows/row.h"
#include "bench/worker/protocol.h"
#include "bench/worker/settings.h"
#include "support/signal_guard.h"

namespace midden::bench {
namespace {

constexpr int failed_status = 1;
constexpr int bad_usage_status = 2;

constexpr const char* usage = R"(usage: bench-worker describe
       bench-worker run ROW [NAME=VALUE...]
       bench-worker profile ROW [NAME=VALUE...]    as run, without the final major)";

std::string answer(std::span<const std::string_view> words) {
  if (words.size() == 1 && words[0] == "describe") return print_catalogue();
  if (words.size() < 2 || (words[0] != "run" && words[0] != "profile")) {
    throw std::invalid_argument(usage);
  }
  const std::vector<Row> rows = row_table();
  const auto row = std::ranges::find(rows, words[1], &Row::name);
  if (row == rows.end()) throw std::invalid_argument("no row is called " + std::string(words[1]));

  Config config;
  for (const std::string_view assignment : words.subspan(2)) apply_setting(config, assignment);
  Trial trial(config, words[0] == "run" ? FinalMajor::run : FinalMajor::skip);
  row->run(trial);
  return print_sample(*row, trial.measurement());
}

}  // namespace
}  // namespace midden::bench

int main(int argc, char** argv) try {
  midden::guard_against_outside_signals();
  std::cout << midden::bench::answer(std::vector<std::string_view>(argv + 1, argv + argc)) << '\n';
  return 0;
} catch (const std::invalid_argument& error) {
  std::cerr << error.what() << '\n';
  return midden::bench::bad_usage_status;
} catch (const std::bad_alloc&) {
  std::cerr << "out of memory\n";
  return midden::bench::failed_status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return midden::bench::failed_status;
}
