// Reuses the collector's small mappings from run to run. Mapping fresh pages for each heap, and
// faulting them in, would take many times as long as the scenario itself.

#pragma once

#include <sys/mman.h>

#include <array>
#include <bit>
#include <memory>
#include <vector>

namespace midden::repro {

class PageCache {
 public:
  // Returns memory that is aligned for any block size, or null if the size is too big to cache.
  std::byte* take(std::size_t bytes) {
    if (bytes > std::size_t{1} << max_size_class) return nullptr;
    if (std::vector<std::byte*>& spare = free_list_for(bytes); !spare.empty()) {
      std::byte* const memory = spare.back();
      spare.pop_back();
      return memory;
    }
    std::size_t mapped_bytes = std::bit_ceil(bytes) + alignment;
    void* memory =
        mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    return static_cast<std::byte*>(
        std::align(alignment, std::bit_ceil(bytes), memory, mapped_bytes));
  }

  void give_back(std::byte* memory, std::size_t bytes) { free_list_for(bytes).push_back(memory); }

 private:
  static constexpr std::size_t alignment = std::size_t{1} << 20U;  // the greatest block size
  static constexpr std::size_t max_size_class = 23;  // size class n holds mappings of 2^n bytes

  std::vector<std::byte*>& free_list_for(std::size_t bytes) {
    return free_lists_.at(static_cast<std::size_t>(std::bit_width(bytes - 1)));
  }

  std::array<std::vector<std::byte*>, max_size_class + 1> free_lists_;
};

}  // namespace midden::repro
