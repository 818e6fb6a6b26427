#include "errors.h"

#include <algorithm>
#include <cstdio>
#include <new>
#include <string_view>

#include "bridge.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

// A message that is too long is cut in the middle, because a long path or value usually lies there
// and the cause may follow it.
void report(midden_error& error, midden_error_code code, std::string_view message) {
  constexpr std::size_t room = sizeof error.message - 1;
  constexpr std::string_view gap = "...";
  constexpr std::size_t half = (room - gap.size()) / 2;

  error.code = code;
  char* end = error.message;
  if (message.size() > room) {
    end = std::ranges::copy(message.substr(0, half), end).out;
    end = std::ranges::copy(gap, end).out;
    message.remove_prefix(message.size() - half);
  }
  *std::ranges::copy(message, end).out = '\0';
}

}  // namespace

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

void require_in_heap(midden_mutator* mutator, const void* object) {
  require(state_behind(mutator).geometry.contains(internal::address_of(object)),
          "the object is not in the mutator's heap");
}

void report_current_exception(midden_error* error, const char* subject) noexcept {
  if (error == nullptr) return;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    error->code = MIDDEN_ERROR_OUT_OF_MEMORY;
    std::snprintf(error->message, sizeof error->message, "out of memory for %s", subject);
  } catch (const std::logic_error& cause) {
    report(*error, MIDDEN_ERROR_INVALID_ARGUMENT, cause.what());
  } catch (const Unsupported& cause) {
    report(*error, MIDDEN_ERROR_UNSUPPORTED, cause.what());
  } catch (const std::exception& cause) {
    report(*error, MIDDEN_ERROR_SYSTEM, cause.what());
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
