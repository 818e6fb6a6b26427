#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <string_view>

namespace midden::inline support {

// Writes by a direct system call, and returns whether all of the text was written. There is no
// buffer to lose in a crash, no lock and no sanitiser interceptor. So it is safe in a signal
// handler, and TSan does not see it as synchronising the threads that call it.
inline bool write_raw(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const long written =
        TEMP_FAILURE_RETRY(syscall(SYS_write, descriptor, text.data(), text.size()));
    if (written <= 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace midden::inline support
