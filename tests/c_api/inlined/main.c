// Runs the workload under each encoding, and checks that the inlined paths did what the collector's
// own would have. The instruments come from the environment.
//
//   inlined-paths [no-slot-barrier | no-owner-barrier]

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "../check.h"
#include "workload.h"

static uint64_t count_of(const midden_heap* heap, const char* probe) {
  uint64_t count = 0;
  CHECK(midden_get_probe(heap, probe, &count, NULL));
  return count;
}

static void* collect_once(void* heap) {
  midden_mutator* const mutator = midden_attach(heap, "other", NULL);
  CHECK(midden_collect(mutator, MIDDEN_COLLECTION_MAJOR));
  midden_detach(mutator);
  return NULL;
}

// Never ends unless the inlined poll sees the other thread's request.
static void poll_through_another_threads_pause(struct Thread* thread, midden_heap* heap) {
  const uint64_t majors = count_of(heap, "major");
  pthread_t other;
  CHECK(pthread_create(&other, NULL, collect_once, heap) == 0);
  while (count_of(heap, "major") == majors) poll_for_pause(thread);
  midden_enter_native(thread->mutator);
  CHECK(pthread_join(other, NULL) == 0);
  midden_leave_native(thread->mutator);
}

static void check_barriers(const struct Exits* exits, const midden_heap* heap,
                           const midden_config* config) {
  const bool has_integers = config->references.tag_mask != 0;
  CHECK(exits->young_slots != 0 && exits->not_young != 0);
  // Under zeal a batched slot's target is old before the slot is written again.
  CHECK_EQ(exits->already_remembered != 0, config->zeal == 0 || config->barrier_batch_slots == 1);
  CHECK_EQ(exits->non_references != 0, has_integers);
  CHECK(exits->young_owners != 0 && exits->owner_calls != 0);
  // The filter lets a slot through again only while that slot waits in a batch.
  const uint64_t remembered = count_of(heap, "slot_remembered");
  CHECK(remembered != 0 && remembered <= exits->remember_calls);
  CHECK_EQ(remembered == exits->remember_calls, config->barrier_batch_slots == 1);
}

static void check_zeal_saw_every_point(const struct Exits* exits, const midden_heap* heap) {
  CHECK_EQ(exits->bumped, 0);
  CHECK_EQ(exits->quiet_polls, 0);
  CHECK_EQ(count_of(heap, "zeal_saw_allocation"), exits->allocation_calls);
  CHECK_EQ(count_of(heap, "zeal_saw_poll"), exits->poll_calls);
}

static void check_calls_were_rare(const struct Exits* exits, const midden_heap* heap,
                                  uint64_t rounds) {
  CHECK(exits->bumped > 10 * exits->allocation_calls);
  CHECK(exits->quiet_polls >= rounds);
  CHECK_EQ(exits->poll_calls, 1);
  CHECK(count_of(heap, "nursery_full") != 0);
}

static void run_with(midden_reference_encoding encoding, size_t batch_slots, enum Mistake mistake) {
  midden_config config;
  midden_config_init(&config, sizeof config);
  config.references = encoding;
  config.barrier_batch_slots = batch_slots;
  config.heap_limit_bytes = (size_t)64 << 20;
  config.block_bytes = (size_t)sysconf(_SC_PAGESIZE);
  config.large_object_bytes = 1024;
  config.initial_nursery_bytes = config.min_nursery_bytes = config.max_nursery_bytes = 256 << 10;
  midden_heap* const heap = midden_heap_create(&config, NULL);
  CHECK(heap != NULL);
  midden_get_config(heap, &config, sizeof config);
  const bool has_zeal = config.zeal != 0;
  const uint64_t rounds = config.zeal != 0 ? 202 : 20200;

  const struct Classes classes = create_classes();
  struct Thread thread = {.mutator = midden_attach(heap, "main", NULL)};
  CHECK(thread.mutator != NULL);
  run_workload(&thread, &classes, encoding, rounds, mistake);
  if (!has_zeal) poll_through_another_threads_pause(&thread, heap);
  midden_detach(thread.mutator);

  CHECK(count_of(heap, "copying_minor") != 0);
  CHECK_EQ(count_of(heap, "large_allocated"), 2 * rounds / 101);
  check_barriers(&thread.exits, heap, &config);
  if (has_zeal) {
    check_zeal_saw_every_point(&thread.exits, heap);
  } else {
    check_calls_were_rare(&thread.exits, heap, rounds);
  }
  midden_heap_destroy(heap);
  destroy_classes(&classes);
}

static enum Mistake mistake_named(const char* name) {
  if (strcmp(name, "no-slot-barrier") == 0) return no_slot_barrier;
  CHECK(strcmp(name, "no-owner-barrier") == 0);
  return no_owner_barrier;
}

int main(int argc, char** argv) {
  const enum Mistake mistake = argc > 1 ? mistake_named(argv[1]) : no_mistake;
  CHECK(library_has_this_layout());
  const midden_word nan_box = UINT64_C(0xfffc) << 48;
  run_with((midden_reference_encoding){0, 0, ~UINT64_C(7)}, 256, mistake);
  run_with((midden_reference_encoding){1, 1, ~UINT64_C(7)}, 1, mistake);
  run_with((midden_reference_encoding){1, 0, ~UINT64_C(7)}, 256, mistake);
  run_with((midden_reference_encoding){nan_box, nan_box, UINT64_C(0xfffffffffff8)}, 1, mistake);
  return EXIT_SUCCESS;
}
