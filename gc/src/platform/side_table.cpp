#include "platform/side_table.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

bool cover(const Coverage::Table& table, std::size_t heap_bytes) {
  return table.pages->extend_to(heap_bytes / table.heap_bytes_per_byte + page_bytes());
}

}  // namespace

void Coverage::add(Table& table) {
  if (refused(Resource::tables) || (covered_bytes_ != 0 && !cover(table, covered_bytes_)))
    throw std::bad_alloc();
  tables_.push_back(table);
}

bool Coverage::extend_to(std::size_t heap_bytes) {
  if (heap_bytes <= covered_bytes_) return true;
  // Each step costs system calls for every table, so steps are large.
  constexpr std::size_t least_step_bytes = std::size_t{32} << 20U;
  const std::size_t wanted =
      std::min(heap_bytes + std::max(heap_bytes / 4, least_step_bytes), reserved_bytes_);
  bool covered = true;
  for (const Table& table : tables_) covered = covered && cover(table, wanted);
  if (covered) covered_bytes_ = wanted;
  return covered;
}

void Coverage::discard(std::size_t heap_offset, std::size_t heap_bytes) {
  for (const Table& table : tables_) {
    if (table.when_free != WhenFree::zero) continue;
    discard_pages(table.pages->start() + heap_offset / table.heap_bytes_per_byte,
                  heap_bytes / table.heap_bytes_per_byte);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
