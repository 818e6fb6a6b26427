// fuzz-containers is a libFuzzer program. At exit it prints how often each subject happened.
//
// With --require-subjects, it exits with status 3 if a subject never happened. libFuzzer ignores
// flags that start with two dashes, so it leaves that one to this file.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>

#include "props/containers/exercise.h"
#include "support/verdict.h"

namespace midden::props::containers {
namespace {

Subjects totals;
bool requires_subjects = false;

void report_subjects() {
  bool vacuous = false;
  for (const auto& [name, count] : totals.by_name()) {
    std::cerr << name << ' ' << count << '\n';
    vacuous = vacuous || count == 0;
  }
  if (!vacuous || !requires_subjects) return;
  std::cerr << "VACUOUS: a subject never happened\n";
  std::_Exit(exit_status_of(Verdict::vacuous));
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  requires_subjects = std::any_of(
      *argv, *argv + *argc, [](std::string_view flag) { return flag == "--require-subjects"; });
  fix_hash_secret();
  return std::atexit(report_subjects);
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Replaces a quarter of the inputs with random bytes. libFuzzer's own mutations mostly repeat
// bytes, so alone they would be slow to mix the different kinds of step.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  constexpr std::size_t max_input_bytes = 256;
  max_size = std::min(max_size, max_input_bytes);
  std::mt19937 random(seed);
  if (size <= max_size && random() % 4 != 0) return LLVMFuzzerMutate(data, size, max_size);
  std::generate_n(data, max_size, [&] { return static_cast<std::uint8_t>(random()); });
  return max_size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::optional<std::string> failure = exercise({data, size}, totals);
  if (!failure) return 0;
  std::cerr << "FAIL " << *failure << '\n';
  std::abort();
}

}  // namespace midden::props::containers
