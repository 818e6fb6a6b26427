#include "platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

// Maps extra space and trims both ends, because mmap aligns only to ordinary pages.
std::byte* map_aligned(std::size_t bytes, std::size_t alignment) {
  const std::size_t slack = alignment - page_bytes();
  void* const mapping =
      mmap(nullptr, bytes + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  const std::size_t lead = round_up(address, alignment) - address;
  std::byte* const start = static_cast<std::byte*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  if (lead != slack) munmap(start + bytes, slack - lead);
  return start;
}

void zero(std::byte* start, std::size_t bytes) {
  unpoison(reinterpret_cast<std::uintptr_t>(start), bytes);
  std::memset(start, 0, bytes);
}

}  // namespace

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

bool deny_access(std::uintptr_t start, std::size_t bytes) {
  unpoison(start, bytes);
  return mprotect(reinterpret_cast<void*>(start), bytes, PROT_NONE) == 0;
}

void allow_access(std::uintptr_t start, std::size_t bytes) {
  const int status = mprotect(reinterpret_cast<void*>(start), bytes, PROT_READ | PROT_WRITE);
  MIDDEN_CHECK(status == 0, "vm.max_map_count leaves room to lift a protection");
}

void discard_pages(void* start, std::size_t bytes) {
  // Skip the system call on fibers. Those tests run thousands of tiny heaps a second, and do not
  // measure resident memory.
  if (hooks() != nullptr) return;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t begin = round_up(address, page_bytes());
  const std::size_t end = (address + bytes) / page_bytes() * page_bytes();
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_DONTNEED);
}

Reservation::Reservation(std::size_t bytes, Use use)
    : bytes_(round_up(bytes, page_bytes())), use_(use) {
  if (refused(Resource::tables)) throw std::bad_alloc();
  Hooks* const installed = hooks();
  if (installed != nullptr) start_ = installed->lend(bytes_);
  lent_ = start_ != nullptr;
  if (!lent_) {
    start_ = map_aligned(bytes_, use != Use::table ? huge_page_bytes : page_bytes());
    // This is only advice. A kernel without huge pages refuses it, which is harmless.
    madvise(start_, bytes_, use == Use::heap ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
  if (installed != nullptr) installed->note_held(static_cast<std::ptrdiff_t>(bytes_));
}

Reservation::~Reservation() {
  // Unpoison first, because ASan's poison would otherwise outlive the mapping.
  unpoison(reinterpret_cast<std::uintptr_t>(start_), accessible_bytes_);
  if (Hooks* const installed = hooks()) {
    installed->note_held(-static_cast<std::ptrdiff_t>(bytes_));
    if (lent_) installed->take_back(start_, bytes_);
  }
  if (!lent_) munmap(start_, bytes_);
}

bool Reservation::commit(std::size_t offset, std::size_t bytes, Resource purpose) {
  if (refused(purpose)) return false;
  if (is_accessible_below(offset + bytes)) return true;
  const std::size_t end =
      lent_ ? offset + bytes : std::min(round_up(offset + bytes, huge_page_bytes), bytes_);
  std::byte* const fresh = start_ + accessible_bytes_;
  if (lent_) {
    zero(fresh, end - accessible_bytes_);
  } else if (mprotect(fresh, end - accessible_bytes_, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  accessible_bytes_ = end;
  return true;
}

void Reservation::fault_in(std::size_t offset, std::size_t bytes) const {
  // This is MADV_POPULATE_WRITE. Linux before 5.14 lacks the name and refuses the call, which is
  // harmless.
  constexpr int populate_write = 23;
  if (!lent_) madvise(start_ + offset, bytes, populate_write);
}

void Reservation::decommit(std::size_t offset, std::size_t bytes) {
  if (!lent_) {
    if (use_ == Use::heap) cool_around(offset, bytes);
    if (madvise(start_ + offset, bytes, MADV_DONTNEED) == 0) return;
  }
  // Lent or locked pages cannot be returned. Zero them, because they must read as zeros when next
  // committed.
  zero(start_ + offset, bytes);
  poison(reinterpret_cast<std::uintptr_t>(start_ + offset), bytes);
}

void Reservation::cool_around(std::size_t offset, std::size_t bytes) {
  const std::size_t begin = offset / huge_page_bytes * huge_page_bytes;
  const std::size_t end = std::min(round_up(offset + bytes, huge_page_bytes), bytes_);
  if (begin >= cold_begin_ && end <= cold_end_) return;
  cold_begin_ = cold_begin_ == cold_end_ ? begin : std::min(cold_begin_, begin);
  cold_end_ = std::max(cold_end_, end);
  madvise(start_ + cold_begin_, cold_end_ - cold_begin_, MADV_NOHUGEPAGE);
}

void Reservation::warm_below(std::size_t offset) {
  const std::size_t end = std::min(round_up(offset, huge_page_bytes), cold_end_);
  if (end <= cold_begin_) return;
  madvise(start_ + cold_begin_, end - cold_begin_, MADV_HUGEPAGE);
  cold_begin_ = end;
  if (cold_begin_ == cold_end_) cold_begin_ = cold_end_ = 0;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
