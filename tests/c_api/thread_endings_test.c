// Threads that are cancelled, or end attached, where no destructor cleans up after them.

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static void drain_with_cancellation_pending(midden_mutator* mutator, const midden_word* object,
                                            void* calls) {
  (void)object;
  pthread_testcancel();
  CHECK_EQ(midden_run_finalizers(mutator), 0);
  ++*(int*)calls;
}

static void* finalize_until_cancelled(void* heap) {
  pthread_cancel(pthread_self());
  midden_mutator* const mutator = midden_attach(heap, "cancelled", NULL);
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  midden_run_finalizers(mutator);
  midden_detach(mutator);
  pthread_testcancel();
  return NULL;
}

static void* run_thread(struct Runtime* runtime, void* (*body)(void* heap)) {
  pthread_t thread;
  void* result = NULL;
  midden_enter_native(runtime->mutator);
  CHECK(pthread_create(&thread, NULL, body, runtime->heap) == 0);
  CHECK(pthread_join(thread, &result) == 0);
  midden_leave_native(runtime->mutator);
  return result;
}

TEST(finalizers_neither_nest_nor_act_on_a_cancellation) {
  int calls = 0;
  const midden_finalizer finalizer = {drain_with_cancellation_pending, &calls};
  for (int i = 0; i != 3; ++i) {
    CHECK(midden_add_finalizer(mutator, as_node(make_node(runtime, 1)), &finalizer, NULL));
  }
  CHECK(run_thread(runtime, finalize_until_cancelled) == PTHREAD_CANCELED);
  CHECK_EQ(calls, 3);
}

static void* exit_with_a_root_and_a_scope(void* heap) {
  midden_mutator* const mutator = midden_attach(heap, "careless", NULL);
  midden_root root;
  midden_push_root(mutator, &root, 0);
  midden_enter_no_collection(mutator);
  pthread_exit(mutator);
}

TEST(a_thread_that_ends_attached_is_forgotten) {
  midden_mutator* const left = run_thread(runtime, exit_with_a_root_and_a_scope);
  CHECK_EQ(probe_count(runtime, "thread_ended_attached"), 1);
  CHECK(midden_collect(mutator, MIDDEN_COLLECTION_MAJOR));
  renew_heap(runtime);
  midden_detach(left);
}

// The sanitisers keep track of threads in a way that such a child upsets.
#if !defined(MIDDEN_CHECKED)
static void* collect_and_leak(void* heap) {
  CHECK(midden_collect(midden_attach(heap, "last", NULL), MIDDEN_COLLECTION_MAJOR));
  return NULL;
}

TEST(a_leaked_heap_lets_the_process_end_with_its_last_thread) {
  int status = -1;
  fflush(stdout);
  const pid_t child = fork();
  if (child != 0) {
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQ(status, 0);
    return;
  }
  // Helpers block signals, so no alarm could end a child that hangs. CTest does.
  midden_config config = small_config();
  config.helpers = 1;
  config.helper_wake_slots = 1;
  mutator = restart(runtime, &config);
  const midden_persistent* const kept =
      midden_persistent_create(mutator, make_array(runtime, 20000), NULL);
  for (size_t i = 0; i != 20000; ++i) {
    const midden_word node = make_node(runtime, i);
    midden_store(mutator, &as_array(midden_persistent_get(kept))->elements[i], node);
  }
  while (probe_count(runtime, "helper_joined") == 0) {
    midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  }
  pthread_t last;
  CHECK(pthread_create(&last, NULL, collect_and_leak, runtime->heap) == 0);
  pthread_exit(NULL);
}
#endif
