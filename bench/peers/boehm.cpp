// peer-boehm: the peers' rows on the Boehm-Demers-Weiser collector.

#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>

#include "bench/peers/programs.h"

namespace midden::bench::peers {
namespace {

struct Boehm {
  static void* allocate_numbers(std::size_t bytes) { return GC_malloc_atomic(bytes); }
  static void* allocate_pointers(std::size_t bytes) { return GC_malloc(bytes); }

  struct ThreadScope {
    ThreadScope() {
      GC_stack_base base{};
      GC_get_stack_base(&base);
      GC_register_my_thread(&base);
    }
    ~ThreadScope() { GC_unregister_my_thread(); }

    ThreadScope(const ThreadScope&) = delete;
    ThreadScope& operator=(const ThreadScope&) = delete;
  };
};

// This is a global because Boehm's callback takes no context. The collector's lock guards it.
std::vector<double> pauses_ms;

void time_pause(GC_EventType event) {
  static std::chrono::steady_clock::time_point pause_start;
  if (event == GC_EVENT_START) pause_start = std::chrono::steady_clock::now();
  if (event != GC_EVENT_END) return;
  const auto pause = std::chrono::steady_clock::now() - pause_start;
  pauses_ms.push_back(std::chrono::duration<double, std::milli>(pause).count());
}

// Boehm has no setting for huge pages, and reveals only the outer bounds of its heap. madvise()
// returns an error for the unmapped gaps in that range, but still applies to the mapped parts.
void advise_huge_pages(GC_word /*heap_bytes*/) {
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  const auto begin = reinterpret_cast<std::uintptr_t>(GC_least_plausible_heap_addr) & -page_bytes;
  const auto end = reinterpret_cast<std::uintptr_t>(GC_greatest_plausible_heap_addr);
  madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

void start_collector() {
  // With interior pointers on, Boehm pads each object by a byte, which doubles a tree node's size.
  GC_set_all_interior_pointers(0);
  GC_INIT();
  GC_allow_register_threads();  // also starts the parallel markers
  advise_huge_pages(GC_get_heap_size());
  GC_set_on_heap_resize(advise_huge_pages);
  GC_set_on_collection_event(time_pause);
}

}  // namespace
}  // namespace midden::bench::peers

int main(int argc, char** argv) {
  using namespace midden::bench::peers;
  start_collector();
  return serve(argc, argv, Programs<Boehm>::all(), &pauses_ms);
}
