#include <atomic>
#include <cstdlib>
#include <limits>
#include <thread>

#include "midden/internal/check.h"
#include "tests/repro/fake/mishap.h"

namespace midden::repro::fake {
namespace {

// What passes through these, the optimiser can neither foresee nor leave out.
volatile int number = 1;
int* volatile pointer = nullptr;

void read_freed(std::uint32_t size) {
  pointer = new int[size + 1];
  delete[] pointer;
  number = pointer[size];
}

void overflow() { number = std::numeric_limits<int>::max() + number; }

void write_wildly() {
  pointer = reinterpret_cast<int*>(sizeof(int));
  *pointer = 0;
}

void fail_check() { MIDDEN_CHECK(number == 0, "the number is zero (or else)"); }

// Many, so that a stale copy of a pointer cannot hide them all.
void leak() {
  for (int i = 0; i < 100; ++i) pointer = new int;
}

void write_first() { number = 2; }
void write_second() { number = 3; }

// A relaxed flag orders the writes in time, and not in TSan's eyes.
void race() {
  std::atomic<bool> written = false;
  const std::jthread other([&] {
    write_first();
    written.store(true, std::memory_order_relaxed);
  });
  while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();
  write_second();
}

void hang() {
  while (number != 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

void bring_about(Mishap mishap, std::uint32_t size) {
  switch (mishap) {
    case Mishap::use_after_free: read_freed(size); break;
    case Mishap::overflow: overflow(); break;
    case Mishap::wild_write: write_wildly(); break;
    case Mishap::failed_check: fail_check(); break;
    case Mishap::leak: leak(); break;
    case Mishap::race: race(); break;
    case Mishap::hang: hang(); break;
    case Mishap::early_exit: std::_Exit(0);
    default: break;
  }
  number = 1;  // keeps the calls above from being tail calls, which leave no frame
}

}  // namespace midden::repro::fake
