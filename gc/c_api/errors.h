// Exceptions end here, and go on as midden_errors.

#pragma once

#include <stdexcept>

#include "midden/internal/flavour.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// The caller asks for something that only another version of the library has.
class Unsupported : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// Both throw std::invalid_argument.
void require(bool holds, const char* complaint);
void require_in_heap(midden_mutator* mutator, const void* object);

// Does not allocate. `subject` is what a std::bad_alloc found no memory for.
void report_current_exception(midden_error* error, const char* subject) noexcept;

// What `make` gives; or, if it throws, zero and an error.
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
