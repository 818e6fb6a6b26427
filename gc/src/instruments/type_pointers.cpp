#include "instruments/type_pointers.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <utility>

#include "midden/internal/geometry.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Probes an address by passing it to rt_sigprocmask with an invalid operation. The kernel reads the
// mask first, so the call changes nothing, and fails with EFAULT only if the address is unreadable.
// Sandboxes allow this call, unlike process_vm_readv.
bool is_readable(Address address) {
  constexpr int no_operation = -1;
  const Address word = address & ~(word_bytes - 1);
  if (word == 0) return false;
  const int callers_errno = errno;
  syscall(SYS_rt_sigprocmask, no_operation, word, nullptr, word_bytes);
  return std::exchange(errno, callers_errno) != EFAULT;
}

// Reads without sanitiser checks, because the memory may be freed or belong to another thread.
__attribute__((no_sanitize("address", "thread"))) Word peek(Address address) {
  return *reinterpret_cast<const volatile Word*>(address);
}

}  // namespace

bool may_point_at_type(Word word) {
  if (word % alignof(Type) != 0 || !is_readable(word) || !is_readable(word + sizeof(Type) - 1)) {
    return false;
  }
  std::array<Word, sizeof(Type) / word_bytes> words{};
  for (std::size_t i = 0; i != words.size(); ++i) words[i] = peek(word + i * word_bytes);
  const auto type = std::bit_cast<Type>(words);
  const auto is_null_or_readable = [](auto pointer) {
    return pointer == nullptr || is_readable(reinterpret_cast<Address>(pointer));
  };
  return type.mobility <= Mobility::non_moving && type.strength <= Strength::ephemeron &&
         type.defect() == nullptr && is_null_or_readable(type.name) &&
         is_null_or_readable(type.trace) && is_null_or_readable(type.destroy);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
