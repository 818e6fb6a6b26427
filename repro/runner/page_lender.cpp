#include "repro/runner/page_lender.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <memory>
#include <vector>

namespace midden::repro {
namespace {

// The greatest block size.
constexpr std::size_t alignment = std::size_t{1} << 20U;
constexpr std::size_t max_size_class = 23;

std::size_t size_class_of(std::size_t bytes) {
  return static_cast<std::size_t>(std::bit_width(bytes - 1));
}

std::vector<std::byte*>& shelf(std::size_t size_class) {
  static std::array<std::vector<std::byte*>, max_size_class + 1> shelves;
  return shelves.at(size_class);
}

}  // namespace

std::byte* lend_pages(std::size_t bytes) {
  const std::size_t size_class = size_class_of(bytes);
  if (size_class > max_size_class) return nullptr;
  if (std::vector<std::byte*>& spare = shelf(size_class); !spare.empty()) {
    std::byte* const memory = spare.back();
    spare.pop_back();
    return memory;
  }
  const std::size_t class_bytes = std::size_t{1} << size_class;
  std::size_t mapped_bytes = class_bytes + alignment;
  void* memory =
      mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  return static_cast<std::byte*>(std::align(alignment, class_bytes, memory, mapped_bytes));
}

void take_back_pages(std::byte* memory, std::size_t bytes) {
  shelf(size_class_of(bytes)).push_back(memory);
}

}  // namespace midden::repro
