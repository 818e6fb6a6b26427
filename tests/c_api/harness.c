#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct Test* all_tests;

void register_test(struct Test* test) {
  test->next = all_tests;
  all_tests = test;
}

midden_config small_config(void) {
  midden_config config;
  midden_config_init(&config, sizeof config);
  config.heap_limit_bytes = (size_t)8 << 20;
  config.initial_nursery_bytes = config.min_nursery_bytes = config.max_nursery_bytes = 1 << 20;
  config.read_environment = false;
  config.verify = config.supervised = true;
  return config;
}

static void stop(struct Runtime* runtime) {
  midden_detach(runtime->mutator);
  midden_heap_destroy(runtime->heap);
}

midden_mutator* restart(struct Runtime* runtime, const midden_config* config) {
  stop(runtime);
  runtime->heap = midden_heap_create(config, NULL);
  runtime->mutator = midden_attach(runtime->heap, "main", NULL);
  CHECK(runtime->mutator != NULL);
  return runtime->mutator;
}

midden_mutator* restart_with_zeal(struct Runtime* runtime) {
  midden_config config = small_config();
  config.zeal = 1;
  return restart(runtime, &config);
}

void renew_heap(struct Runtime* runtime) {
  const midden_config config = small_config();
  restart(runtime, &config);
}

static midden_type* create_type(midden_type_info info) {
  info.struct_bytes = sizeof info;
  midden_type* const type = midden_type_create(&info, NULL);
  CHECK(type != NULL);
  return type;
}

const midden_type* add_type(struct Runtime* runtime, midden_type_info info) {
  CHECK(runtime->extra_type == NULL);
  return runtime->extra_type = create_type(info);
}

midden_word make_node(struct Runtime* runtime, uint64_t value) {
  struct Node* const node = midden_allocate(runtime->mutator, runtime->node_type, 0);
  CHECK(node != NULL);
  node->value = value;
  return (midden_word)node;
}

midden_word make_array(struct Runtime* runtime, size_t length) {
  const struct Array* const array = midden_allocate(runtime->mutator, runtime->array_type, length);
  CHECK(array != NULL);
  return (midden_word)array;
}

uint64_t probe_count(const struct Runtime* runtime, const char* name) {
  uint64_t count = 0;
  CHECK(midden_get_probe(runtime->heap, name, &count, NULL));
  return count;
}

midden_heap_stats heap_stats(const struct Runtime* runtime) {
  midden_heap_stats stats;
  midden_get_heap_stats(runtime->mutator, &stats, sizeof stats);
  return stats;
}

static void run_test(const struct Test* test) {
  fprintf(stderr, "%s\n", test->name);
  struct Runtime runtime = {
      .node_type = create_type((midden_type_info){.name = "Node",
                                                  .fixed_bytes = sizeof(struct Node),
                                                  .slots = MIDDEN_SLOT(struct Node, next)}),
      .array_type = create_type((midden_type_info){.name = "Array",
                                                   .fixed_bytes = offsetof(struct Array, elements),
                                                   .element_bytes = sizeof(midden_word),
                                                   .element_slots = 1})};
  renew_heap(&runtime);
  test->body(&runtime);
  stop(&runtime);
  midden_type_destroy(runtime.node_type);
  midden_type_destroy(runtime.array_type);
  midden_type_destroy(runtime.extra_type);
}

// Runs the tests whose names contain the argument; without one, all.
int main(int argc, char** argv) {
  const char* const wanted = argc > 1 ? argv[1] : "";
  size_t ran = 0;
  for (const struct Test* test = all_tests; test != NULL; test = test->next) {
    if (strstr(test->name, wanted) == NULL) continue;
    run_test(test);
    ++ran;
  }
  CHECK(ran != 0);
  printf("%zu tests passed\n", ran);
  return EXIT_SUCCESS;
}
