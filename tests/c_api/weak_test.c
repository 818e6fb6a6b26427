// Weak references, ephemerons, finalizers and IDs.

#include <stdlib.h>

#include "harness.h"

TEST(a_weak_reference_follows_and_then_clears) {
  mutator = restart_with_zeal(runtime);
  midden_root target;
  midden_root weak;
  midden_push_root(mutator, &target, make_node(runtime, 1));
  midden_push_root(mutator, &weak, (midden_word)midden_allocate_weak(mutator, target.word));
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  CHECK_EQ(midden_weak_get((midden_weak*)weak.word), target.word);

  target.word = 0;
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  CHECK_EQ(midden_weak_get((midden_weak*)weak.word), 0);
  midden_unwind_roots(mutator, NULL);
}

TEST(an_ephemeron_holds_its_value_while_its_key_lives) {
  mutator = restart_with_zeal(runtime);
  midden_root key;
  midden_root entry;
  midden_push_root(mutator, &key, make_node(runtime, 1));
  const midden_word value = make_node(runtime, 2);
  midden_push_root(mutator, &entry,
                   (midden_word)midden_allocate_ephemeron(mutator, key.word, value));
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  CHECK_EQ(midden_ephemeron_key((midden_ephemeron*)entry.word), key.word);
  CHECK_EQ(as_node(midden_ephemeron_value((midden_ephemeron*)entry.word))->value, 2);

  const midden_word young = make_node(runtime, 3);
  midden_ephemeron_set_value(mutator, (midden_ephemeron*)entry.word, young);
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK_EQ(as_node(midden_ephemeron_value((midden_ephemeron*)entry.word))->value, 3);

  key.word = 0;
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  CHECK_EQ(midden_ephemeron_key((midden_ephemeron*)entry.word), 0);
  CHECK_EQ(midden_ephemeron_value((midden_ephemeron*)entry.word), 0);
  midden_unwind_roots(mutator, NULL);
}

static void add_value_to_total(midden_mutator* mutator, const midden_word* object, void* total) {
  midden_collect(mutator, MIDDEN_COLLECTION_COMPACTING);
  *(uint64_t*)total += as_node(*object)->value;
}

TEST(finalizers_run_once_unless_they_are_cancelled) {
  uint64_t total = 0;
  const midden_finalizer finalizer = {add_value_to_total, &total};
  midden_root kept;
  midden_push_root(mutator, &kept, make_node(runtime, 100));
  CHECK(midden_add_finalizer(mutator, as_node(kept.word), &finalizer, NULL));
  CHECK(midden_add_finalizer(mutator, as_node(make_node(runtime, 1)), &finalizer, NULL));
  struct Node* const cancelled = as_node(make_node(runtime, 10));
  CHECK(midden_add_finalizer(mutator, cancelled, &finalizer, NULL));
  CHECK_EQ(midden_cancel_finalizers(mutator, cancelled), 1);

  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK_EQ(total, 0);
  CHECK_EQ(midden_run_finalizers(mutator), 1);
  CHECK_EQ(total, 1);

  midden_queue_all_finalizers(mutator);
  CHECK_EQ(midden_run_finalizers(mutator), 1);
  CHECK_EQ(total, 101);
  midden_pop_root(mutator, &kept);
}

struct Revival {
  midden_finalizer finalizer;
  midden_root* home;
};

static void revive_and_free(midden_mutator* mutator, const midden_word* object, void* data) {
  (void)mutator;
  struct Revival* const revival = data;
  revival->home->word = *object;
  free(revival);
}

TEST(an_id_survives_moves_and_resurrection) {
  midden_root home;
  midden_push_root(mutator, &home, 0);
  struct Node* const birthplace = as_node(make_node(runtime, 7));
  CHECK_EQ(midden_peek_id(mutator, birthplace), 0);
  const midden_id id = midden_id_of(mutator, birthplace, NULL);
  CHECK(id != 0);
  struct Revival* const revival = malloc(sizeof *revival);
  *revival = (struct Revival){{revive_and_free, revival}, &home};
  CHECK(midden_add_finalizer(mutator, birthplace, &revival->finalizer, NULL));

  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK_EQ(midden_run_finalizers(mutator), 1);
  CHECK(as_node(home.word) != birthplace);
  CHECK_EQ(midden_peek_id(mutator, as_node(home.word)), id);
  CHECK_EQ(midden_find(mutator, id), home.word);

  midden_pop_root(mutator, &home);
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  CHECK(midden_find(mutator, id) == NULL);
}

TEST(ids_and_finalizers_refuse_what_is_no_object) {
  struct Node outside = {0};
  midden_finalizer finalizer = {add_value_to_total, NULL};
  midden_error error = {0};
  CHECK_EQ(midden_id_of(mutator, &outside, &error), 0);
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "not in the mutator's heap");

  finalizer.run = NULL;
  CHECK(!midden_add_finalizer(mutator, as_node(make_node(runtime, 0)), &finalizer, &error));
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "has no function");
  CHECK(!midden_add_finalizer(mutator, NULL, &finalizer, &error));
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "not in the mutator's heap");
}
