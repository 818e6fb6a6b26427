#include "new_watch.h"

#include <cstdlib>
#include <new>

namespace midden::test {
namespace {

thread_local NewWatch* current_watch = nullptr;

void* try_allocate(std::size_t bytes) {
  if (current_watch != nullptr && !current_watch->admit()) return nullptr;
  return std::malloc(bytes != 0 ? bytes : 1);
}

}  // namespace

NewWatch::NewWatch(std::size_t allowed) : allowed_(allowed) { current_watch = this; }
NewWatch::~NewWatch() { current_watch = nullptr; }

}  // namespace midden::test

// Every form is replaced, since ASan's own do not forward to the basic one.

void* operator new(std::size_t bytes) {
  void* const memory = midden::test::try_allocate(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return midden::test::try_allocate(bytes);
}
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return midden::test::try_allocate(bytes);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
