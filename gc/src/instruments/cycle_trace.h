// MIDDEN_TRACE: one line of JSON for each cycle.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "collect/listener.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class CycleTrace final : public Listener {
 public:
  // Only ever appends, since other heaps and processes may share the file, now or earlier. Throws
  // std::invalid_argument if it cannot be opened.
  explicit CycleTrace(std::string_view path);
  CycleTrace(const CycleTrace&) = delete;
  CycleTrace& operator=(const CycleTrace&) = delete;
  ~CycleTrace() override;

  // Any thread. Unbuffered, so that a crash loses nothing.
  void after_resume(const CycleStats& cycle) noexcept override;

 private:
  std::string path_;
  std::uint64_t heap_number_ = 0;
  int file_ = -1;
  bool is_pipe_ = false;  // or a socket
  std::atomic<bool> failed_ = false;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
