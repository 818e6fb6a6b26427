// fuzz-containers: a libFuzzer program. At exit it says how often each subject happened. With
// --require-subjects, a flag that libFuzzer passes over, it exits with 3 if one never did.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>

#include "props/containers/exercise.h"
#include "props/containers/model.h"

namespace midden::props::containers {
namespace {

constexpr int exit_vacuous = 3;

Subjects totals;
bool requires_subjects = false;

void report_subjects() {
  bool vacuous = false;
  for (const SubjectInfo& subject : subject_table) {
    std::cerr << subject.name << ' ' << totals.*subject.count << '\n';
    vacuous = vacuous || totals.*subject.count == 0;
  }
  if (!vacuous || !requires_subjects) return;
  std::cerr << "VACUOUS: a subject never happened\n";
  std::_Exit(exit_vacuous);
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

// libFuzzer's own mutations mostly repeat bytes, so they take long to mix all kinds of step.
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
  try {
    exercise({data, size}, totals);
  } catch (const Mismatch& mismatch) {
    std::cerr << "FAIL " << mismatch.what() << '\n';
    std::abort();
  }
  return 0;
}

}  // namespace midden::props::containers
