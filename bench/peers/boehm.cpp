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

// The callback takes no context. It runs under the collector's lock.
std::vector<double> pauses_ms;

void time_pause(GC_EventType event) {
  static std::chrono::steady_clock::time_point pause_start;
  if (event == GC_EVENT_START) pause_start = std::chrono::steady_clock::now();
  if (event != GC_EVENT_END) return;
  const auto pause = std::chrono::steady_clock::now() - pause_start;
  pauses_ms.push_back(std::chrono::duration<double, std::milli>(pause).count());
}

// Boehm has no setting for huge pages, and tells only the bounds of its heap. madvise() complains
// of the gaps between them, but advises all that is mapped.
void advise_huge_pages(GC_word /*heap_bytes*/) {
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  const auto begin = reinterpret_cast<std::uintptr_t>(GC_least_plausible_heap_addr) & -page_bytes;
  const auto end = reinterpret_cast<std::uintptr_t>(GC_greatest_plausible_heap_addr);
  madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

void start_collector() {
  // Otherwise each object gains a byte, which doubles the size of a tree's node.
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
