#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "tests/instruments/client/client.h"

int main(int argc, char** argv) try {
  const std::string_view name = argc > 1 ? argv[1] : "";
  const std::size_t count = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 200;
  for (const std::span parts :
       {client::sound_parts(), client::mistakes(), client::signal_parts()}) {
    for (const client::Part& part : parts) {
      if (part.name != name) continue;
      midden::Heap heap;
      midden::Mutator mutator(heap, "main");
      std::printf("%" PRIu64 "\n", part.play(mutator, count));
      return 0;
    }
  }
  std::puts("no such part, and so no heap");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
