// A runtime's own libFuzzer target, which plays the mistake that its input names.

#include "tests/instruments/client/client.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const client::Part& part : client::mistakes()) {
    if (part.name != std::string_view(data, size)) continue;
    midden::Heap heap({.instruments = {.zeal = 1, .protect_fromspace = true}});
    midden::Mutator mutator(heap, "fuzzer");
    part.play(mutator, 1);
  }
  return 0;
}
