#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace midden::inline support {

// Writes with no buffer to lose in a crash, no lock, and no sanitiser's interceptor. So it is safe
// in a signal handler, and does not order the threads that call it in TSan's eyes.
inline void write_raw(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const long written =
        TEMP_FAILURE_RETRY(syscall(SYS_write, descriptor, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace midden::inline support
