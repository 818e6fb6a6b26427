// Mutators that share a heap.

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "harness.h"

static void* attach_and_collect(void* heap) {
  midden_mutator* const mutator = midden_attach(heap, NULL, NULL);
  CHECK(midden_heap_of(mutator) == heap);
  CHECK(midden_collect(mutator, MIDDEN_COLLECTION_MINOR));
  midden_detach(mutator);
  return NULL;
}

static pthread_t collect_elsewhere(struct Runtime* runtime) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, attach_and_collect, runtime->heap) == 0);
  return thread;
}

static void join_in_native_code(midden_mutator* mutator, pthread_t thread) {
  midden_enter_native(mutator);
  CHECK(pthread_join(thread, NULL) == 0);
  midden_leave_native(mutator);
}

TEST(a_pause_goes_ahead_beside_native_code) {
  midden_root node;
  midden_push_root(mutator, &node, make_node(runtime, 7));
  const midden_word birthplace = node.word;
  join_in_native_code(mutator, collect_elsewhere(runtime));
  CHECK(node.word != birthplace);
  CHECK_EQ(as_node(node.word)->value, 7);
  midden_pop_root(mutator, &node);
}

struct Complaint {
  char name[32];
  uint64_t waited_ms;
  atomic_bool made;
};

static void note_complaint(const char* name, uint64_t waited_ms, void* data) {
  struct Complaint* const complaint = data;
  snprintf(complaint->name, sizeof complaint->name, "%s", name);
  complaint->waited_ms = waited_ms;
  complaint->made = true;
}

TEST(a_pause_names_a_mutator_and_waits_for_its_poll) {
  struct Complaint complaint = {0};
  midden_config config = small_config();
  config.slow_mutator_after_ms = 1;
  config.on_slow_mutator = note_complaint;
  config.observer_data = &complaint;
  mutator = restart(runtime, &config);

  const pthread_t collector = collect_elsewhere(runtime);
  while (!complaint.made) sched_yield();
  CHECK_EQ(probe_count(runtime, "minor"), 0);
  midden_poll(mutator);
  join_in_native_code(mutator, collector);
  CHECK_EQ(probe_count(runtime, "mutator_parked"), 1);
  CHECK_CONTAINS(complaint.name, "main");
  CHECK_EQ(complaint.waited_ms, config.slow_mutator_after_ms);
}

TEST(attaching_to_no_heap_is_refused) {
  midden_error error = {0};
  CHECK(midden_attach(NULL, "lost", &error) == NULL);
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "heap to attach to is null");
}
