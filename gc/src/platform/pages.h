// Memory from the OS.

#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "midden/internal/check.h"
#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

std::size_t page_bytes();

// For whole pages that are committed. Denied pages fault at any access, even under ASan. False if
// the OS refuses, as it does when the process has too many mappings; then some may be denied.
[[nodiscard]] bool deny_access(std::uintptr_t start, std::size_t bytes);
void allow_access(std::uintptr_t start, std::size_t bytes);

// Lets the OS have the whole pages within a range whose contents are all zeros, or will not be
// read.
void discard_pages(void* start, std::size_t bytes);

enum class Use : std::uint8_t {
  table,
  heap,            // on huge pages
  protected_heap,  // on ordinary ones, as protection would split every huge page
};

// A range of address space, none of it usable until committed.
class Reservation {
 public:
  // Aligned to a huge page if it is for a heap. Throws std::bad_alloc.
  Reservation(std::size_t bytes, Use use);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  std::byte* start() const { return start_; }
  bool is_accessible_below(std::size_t offset) const { return offset <= accessible_bytes_; }

  // Makes a range usable. Those of its pages that were not committed read as zeros. They cost
  // memory only once touched.
  [[nodiscard]] bool commit(std::size_t offset, std::size_t bytes, Resource purpose);
  // Has the OS supply a committed range's pages now, rather than at their first touch. It changes
  // no byte, so it needs no lock, even while other threads write there.
  void fault_in(std::size_t offset, std::size_t bytes) const;
  // Gives whole pages back to the OS. The kernel would soon fill them in again, to make huge pages
  // of them and their neighbours, so their surroundings turn cold: they get no more huge pages.
  void decommit(std::size_t offset, std::size_t bytes);
  // Says that all below `offset` is committed again, and so need not be cold.
  void warm_below(std::size_t offset);

 private:
  void cool_around(std::size_t offset, std::size_t bytes);

  std::byte* start_ = nullptr;
  std::size_t bytes_;
  std::size_t accessible_bytes_ = 0;  // a prefix, so that the kernel needs only two mappings
  // One range, for the same reason. Its ends are on huge pages' boundaries.
  std::size_t cold_begin_ = 0;
  std::size_t cold_end_ = 0;
  Use use_;
  bool lent_ = false;  // by the hooks
};

// A fixed array of T, born as zero bytes, whose untouched pages cost nothing.
template <class T>
class SideTable {
 public:
  // Throws std::bad_alloc.
  explicit SideTable(std::size_t size) : size_(size), pages_(size * sizeof(T), Use::table) {
    if (!pages_.commit(0, size * sizeof(T), Resource::tables)) throw std::bad_alloc();
  }

  std::size_t size() const { return size_; }
  T* data() const { return reinterpret_cast<T*>(pages_.start()); }
  T& operator[](std::size_t index) const {
    MIDDEN_ASSERT(index < size_, "an index is within its side table");
    return data()[index];
  }

 private:
  std::size_t size_;
  Reservation pages_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
