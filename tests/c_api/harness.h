// The tests of the C API, and the small runtime that they are written against.

#pragma once

#include <midden/midden.h>

#include "check.h"

struct Node {
  midden_word next;
  uint64_t value;
};
enum { node_bytes = 8 + sizeof(struct Node) };

struct Array {
  uint64_t length;
  midden_word elements[];
};

struct Runtime {
  midden_heap* heap;
  midden_mutator* mutator;
  midden_type* node_type;
  midden_type* array_type;
  midden_type* extra_type;
};

struct Test {
  const char* name;
  void (*body)(struct Runtime* runtime);
  struct Test* next;
};
void register_test(struct Test* test);

// The body gets a `runtime` with a fresh heap of small_config(), and that runtime's `mutator`.
#define TEST(name)                                                                     \
  static void name(struct Runtime* runtime, midden_mutator* mutator);                  \
  static void run_##name(struct Runtime* runtime) { name(runtime, runtime->mutator); } \
  __attribute__((constructor)) static void register_##name(void) {                     \
    static struct Test test = {#name, run_##name, NULL};                               \
    register_test(&test);                                                              \
  }                                                                                    \
  static void name(__attribute__((unused)) struct Runtime* runtime,                    \
                   __attribute__((unused)) midden_mutator* mutator)

// Verifies every cycle, and ignores the environment.
midden_config small_config(void);

// Replaces the runtime's heap, and gives the new mutator.
midden_mutator* restart(struct Runtime* runtime, const midden_config* config);
// Every allocation then moves what came before it, arguments included.
midden_mutator* restart_with_zeal(struct Runtime* runtime);
// Replaces it by one of small_config().
void renew_heap(struct Runtime* runtime);

// Sets `struct_bytes`. The runtime keeps one such type, until its last heap is gone.
const midden_type* add_type(struct Runtime* runtime, midden_type_info info);

// Safepoints, which fail the test if there is no room.
midden_word make_node(struct Runtime* runtime, uint64_t value);
midden_word make_array(struct Runtime* runtime, size_t length);

static inline struct Node* as_node(midden_word word) { return (struct Node*)word; }
static inline struct Array* as_array(midden_word word) { return (struct Array*)word; }

uint64_t probe_count(const struct Runtime* runtime, const char* name);
midden_heap_stats heap_stats(const struct Runtime* runtime);

#define CHECK_ERROR(error, expected_code, part) \
  (CHECK_CONTAINS((error).message, part), CHECK_EQ((error).code, expected_code))
