// Implements MIDDEN_TRACE, which writes one line of JSON for each cycle.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "collect/listener.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class CycleTrace final : public Listener {
 public:
  // Opens the file for appending, because other heaps and processes may share it or have written to
  // it. Throws std::invalid_argument if the file cannot be opened.
  explicit CycleTrace(std::string_view path);
  CycleTrace(const CycleTrace&) = delete;
  CycleTrace& operator=(const CycleTrace&) = delete;
  ~CycleTrace() override;

  // Writes the cycle's line, unbuffered so that a crash loses nothing. Any thread may call this.
  void after_resume(const CycleStats& cycle) noexcept override;

 private:
  std::string path_;
  std::uint64_t heap_number_ = 0;
  int file_ = -1;
  bool is_pipe_ = false;  // the file is a pipe or a socket
  std::atomic<bool> failed_ = false;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
