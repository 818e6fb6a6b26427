// Runtimes with a fault handler of their own, and a small alternate stack for it. Each turns the
// instruments on by itself, after it has installed the handler.

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "tests/instruments/client/client.h"

namespace client {
namespace {

constexpr midden::Config protected_zeal{.instruments = {.zeal = 1, .protect_fromspace = true}};

// It leaves 2 KiB beside the kernel's frame, with a guard below.
void use_small_alternate_stack() {
  constexpr std::size_t guard_bytes = 1U << 20U;
  const std::size_t bytes = getauxval(AT_MINSIGSTKSZ) + 2048;
  void* const guard =
      mmap(nullptr, guard_bytes + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t stack{
      .ss_sp = static_cast<char*>(guard) + guard_bytes, .ss_flags = 0, .ss_size = bytes};
  mprotect(stack.ss_sp, bytes, PROT_READ | PROT_WRITE);
  sigaltstack(&stack, nullptr);
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

// Through pointers, so that no binding takes place on the small stack.
auto* volatile write_bytes = write;
auto* volatile end_process = _exit;

void say_so_and_exit(int /*signal*/) {
  constexpr std::string_view message = "the runtime's handler ran\n";
  write_bytes(STDOUT_FILENO, message.data(), message.size());
  end_process(0);
}

std::uint64_t read_stale(midden::Heap& heap) {
  Mutator mutator(heap);
  const Pair* const pair = make_pair(mutator, 7);
  mutator.poll();
  return pair->value;
}

std::uint64_t stale_on_a_small_stack(Mutator& /*mutator*/, std::size_t /*count*/) {
  use_small_alternate_stack();
  handle(SIGSEGV, say_so_and_exit, SA_ONSTACK);
  midden::Heap heap(protected_zeal);
  return read_stale(heap);
}

std::uint64_t stale_on_a_small_stack_in_a_thread(Mutator& /*mutator*/, std::size_t /*count*/) {
  handle(SIGSEGV, say_so_and_exit, SA_ONSTACK);
  midden::Heap heap(protected_zeal);
  std::thread([&heap] {
    use_small_alternate_stack();
    read_stale(heap);
  }).join();
  return 0;
}

// The timer's signals come during the report, and want the same alternate stack.
std::uint64_t stale_under_a_profiler(Mutator& mutator, std::size_t count) {
  handle(SIGALRM, [](int /*signal*/) {}, SA_ONSTACK | SA_RESTART);
  const itimerval every_millisecond{{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &every_millisecond, nullptr);
  return stale_on_a_small_stack(mutator, count);
}

std::uint64_t stale_with_stderr_buffered(Mutator& mutator, std::size_t count) {
  static std::array<char, 1U << 16U> buffer;
  std::setvbuf(stderr, buffer.data(), _IOFBF, buffer.size());
  return stale_on_a_small_stack(mutator, count);
}

std::uint64_t recurse(std::uint64_t depth) { return depth != 0 ? recurse(depth + 1) + 1 : 0; }

std::uint64_t overflow_with_a_small_stack(Mutator& /*mutator*/, std::size_t /*count*/) {
  handle(SIGSEGV, say_so_and_exit, SA_ONSTACK);
  const midden::Heap heap(protected_zeal);
  std::thread([] {
    use_small_alternate_stack();
    recurse(1);
  }).join();
  return 0;
}

// This handler did not ask for the alternate stack, and would not fit on it.
std::uint64_t greedy_handler(Mutator& /*mutator*/, std::size_t /*count*/) {
  use_small_alternate_stack();
  const auto greedy = [](int signal) {
    std::array<char, 1U << 16U> scratch{};
    say_so_and_exit(signal + scratch.back());
  };
  handle(SIGFPE, greedy, 0);
  const midden::Heap heap(protected_zeal);
  return static_cast<std::uint64_t>(std::raise(SIGFPE));
}

constexpr auto all_signal_parts = std::to_array<Part>({
    {"stale-on-a-small-stack", stale_on_a_small_stack},
    {"stale-on-a-small-stack-in-a-thread", stale_on_a_small_stack_in_a_thread},
    {"stale-under-a-profiler", stale_under_a_profiler},
    {"stale-with-stderr-buffered", stale_with_stderr_buffered},
    {"overflow-with-a-small-stack", overflow_with_a_small_stack},
    {"greedy-handler", greedy_handler},
});

}  // namespace

std::span<const Part> signal_parts() { return all_signal_parts; }

}  // namespace client
