// Converts C++ exceptions to midden_errors.

#pragma once

#include <stdexcept>

#include "midden/internal/flavour.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Thrown when the caller asks for a feature that only another version of the library has.
class Unsupported : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// These two checks throw std::invalid_argument if they fail.
void require(bool holds, const char* complaint);
void require_in_heap(midden_mutator* mutator, const void* object);

// Describes the current exception in *error, without allocating. For a std::bad_alloc, the message
// is "out of memory for `subject`".
void report_current_exception(midden_error* error, const char* subject) noexcept;

// Returns the result of `make`. If `make` throws, fills in *error and returns zero.
template <class Make>
auto catching(midden_error* error, const char* subject, Make make) noexcept -> decltype(make()) {
  try {
    return make();
  } catch (...) {
    report_current_exception(error, subject);
    return {};
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
