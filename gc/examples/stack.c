// A stack of numbers, as a linked list on Midden's heap: the C API on one page.

#include <inttypes.h>
#include <midden/midden.h>
#include <stdio.h>
#include <stdlib.h>

// An object is a plain struct. Its references are words, which by default are just pointers.
struct Cell {
  midden_word below;
  uint64_t number;
};

static struct Cell* as_cell(midden_word word) { return (struct Cell*)word; }

static _Noreturn void fail(const char* cause) {
  fprintf(stderr, "stack: %s\n", cause);
  exit(EXIT_FAILURE);
}

// An allocation may move any object, so this function takes a root, which the collector updates.
static void push(midden_mutator* mutator, const midden_type* type, midden_root* stack, uint64_t n) {
  struct Cell* const cell = midden_allocate(mutator, type, 0);
  if (cell == NULL) fail("out of memory");
  midden_store(mutator, &cell->below, stack->word);
  cell->number = n;
  stack->word = (midden_word)cell;
}

// Without a mutator a function cannot allocate, so raw pointers are safe.
static uint64_t sum(const struct Cell* top) {
  uint64_t total = 0;
  for (; top != NULL; top = as_cell(top->below)) total += top->number;
  return total;
}

int main(void) {
  midden_error error;
  const midden_type_info cell_info = {.struct_bytes = sizeof cell_info,
                                      .name = "Cell",
                                      .fixed_bytes = sizeof(struct Cell),
                                      .slots = MIDDEN_SLOT(struct Cell, below)};
  midden_type* const cell_type = midden_type_create(&cell_info, &error);
  if (cell_type == NULL) fail(error.message);

  midden_config config;
  midden_config_init(&config, sizeof config);
  config.heap_limit_bytes = (size_t)64 << 20;
  midden_heap* const heap = midden_heap_create(&config, &error);
  if (heap == NULL) fail(error.message);
  midden_mutator* const mutator = midden_attach(heap, "main", &error);
  if (mutator == NULL) fail(error.message);

  midden_root stack;
  midden_push_root(mutator, &stack, 0);
  for (uint64_t n = 1; n <= 100; ++n) push(mutator, cell_type, &stack, n);

  const midden_word birthplace = stack.word;
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  printf("sum %" PRIu64 ", %s\n", sum(as_cell(stack.word)),
         stack.word == birthplace ? "in place" : "moved");
  midden_pop_root(mutator, &stack);

  midden_detach(mutator);
  midden_heap_destroy(heap);
  midden_type_destroy(cell_type);
  return EXIT_SUCCESS;
}
