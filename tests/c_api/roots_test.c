// Every kind of root, and no-collection scopes.

#include <setjmp.h>

#include "harness.h"

static size_t bytes_left_by_a_major(struct Runtime* runtime) {
  CHECK(midden_collect(runtime->mutator, MIDDEN_COLLECTION_MAJOR));
  return heap_stats(runtime).old_bytes;
}

TEST(stack_roots_follow_their_objects) {
  midden_root outer;
  midden_root inner;
  midden_push_root(mutator, &outer, make_node(runtime, 1));
  midden_push_root(mutator, &inner, make_node(runtime, 2));
  const midden_word birthplace = outer.word;
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK(outer.word != birthplace);
  CHECK_EQ(as_node(outer.word)->value, 1);
  CHECK_EQ(as_node(inner.word)->value, 2);

  midden_pop_root(mutator, &inner);
  CHECK_EQ(bytes_left_by_a_major(runtime), node_bytes);
  midden_pop_root(mutator, &outer);
  CHECK(midden_top_root(mutator) == NULL);
}

static _Noreturn void raise_from_a_rooted_frame(struct Runtime* runtime, jmp_buf handler) {
  midden_root temporary;
  midden_push_root(runtime->mutator, &temporary, make_node(runtime, 2));
  longjmp(handler, 1);
}

TEST(roots_unwind_after_a_longjmp) {
  midden_root kept;
  midden_push_root(mutator, &kept, make_node(runtime, 1));

  jmp_buf handler;
  midden_root* const top = midden_top_root(mutator);
  if (setjmp(handler) == 0) raise_from_a_rooted_frame(runtime, handler);  // NOLINT(modernize-*)
  midden_unwind_roots(mutator, top);

  CHECK_EQ(bytes_left_by_a_major(runtime), node_bytes);
  midden_pop_root(mutator, &kept);
}

TEST(a_persistent_holds_what_it_was_last_set_to) {
  const midden_word birthplace = make_node(runtime, 1);
  midden_persistent* const persistent = midden_persistent_create(mutator, birthplace, NULL);
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK(midden_persistent_get(persistent) != birthplace);
  CHECK_EQ(as_node(midden_persistent_get(persistent))->value, 1);

  midden_persistent_set(mutator, persistent, make_node(runtime, 2));
  CHECK_EQ(bytes_left_by_a_major(runtime), node_bytes);
  CHECK_EQ(as_node(midden_persistent_get(persistent))->value, 2);
  midden_persistent_destroy(persistent);
  CHECK_EQ(bytes_left_by_a_major(runtime), 0);
}

TEST(a_pin_keeps_each_of_its_objects_in_place) {
  const midden_word first = make_node(runtime, 1);
  midden_persistent* const pin = midden_pin_create(mutator, first, NULL);
  midden_collect(mutator, MIDDEN_COLLECTION_COMPACTING);
  CHECK_EQ(midden_persistent_get(pin), first);

  const midden_word second = make_node(runtime, 2);
  midden_persistent_set(mutator, pin, second);
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK_EQ(midden_persistent_get(pin), second);
  CHECK_EQ(as_node(second)->value, 2);
  midden_persistent_destroy(pin);
}

static void visit_two_registers(midden_visitor* visitor, void* registers) {
  midden_visit_range(visitor, registers, 2);
}

TEST(a_root_callback_reports_roots_until_it_is_destroyed) {
  midden_word registers[2] = {0};
  midden_root_callback* const callback =
      midden_root_callback_create(mutator, "registers", visit_two_registers, registers, NULL);
  const midden_word birthplace = registers[1] = make_node(runtime, 1);
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  CHECK(registers[1] != birthplace);
  CHECK_EQ(as_node(registers[1])->value, 1);
  midden_root_callback_destroy(callback);
  CHECK_EQ(bytes_left_by_a_major(runtime), 0);

  midden_error error = {0};
  CHECK(midden_root_callback_create(mutator, "none", NULL, NULL, &error) == NULL);
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "visit_roots is null");
}

TEST(persistents_and_root_callbacks_outlive_their_heap) {
  midden_word registers[2] = {0};
  midden_root_callback* const callback =
      midden_root_callback_create(mutator, NULL, visit_two_registers, registers, NULL);
  midden_persistent* const persistent =
      midden_persistent_create(mutator, make_node(runtime, 1), NULL);
  renew_heap(runtime);
  CHECK_EQ(midden_persistent_get(persistent), 0);
  midden_persistent_destroy(persistent);
  midden_root_callback_destroy(callback);

  midden_persistent_destroy(NULL);
  midden_root_callback_destroy(NULL);
}

TEST(nothing_is_collected_until_the_outer_scope_closes) {
  midden_enter_no_collection(mutator);
  const struct Node* const unrooted = as_node(make_node(runtime, 7));
  midden_enter_no_collection(mutator);
  for (int i = 0; i != 100000; ++i) make_node(runtime, 0);
  midden_leave_no_collection(mutator);
  CHECK(!midden_collect(mutator, MIDDEN_COLLECTION_MINOR));
  CHECK(probe_count(runtime, "nursery_overrun") != 0);
  CHECK_EQ(unrooted->value, 7);
  midden_leave_no_collection(mutator);
  CHECK(midden_collect(mutator, MIDDEN_COLLECTION_MINOR));
}
