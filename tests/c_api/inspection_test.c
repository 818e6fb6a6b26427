// Statistics, probes, the heap walk, and why an object is alive.

#include <string.h>

#include "harness.h"

struct LastCycle {
  midden_cycle_stats cycle;
  midden_heap_stats heap;
  uint64_t phases_ns;
};

static void keep_cycle(const midden_cycle_stats* cycle, void* last) {
  uint64_t phases_ns = 0;
  for (size_t i = 0; i != cycle->phase_count; ++i) phases_ns += cycle->phase_ns[i];
  *(struct LastCycle*)last = (struct LastCycle){*cycle, *cycle->heap, phases_ns};
}

TEST(the_observer_hears_each_cycle) {
  struct LastCycle last = {0};
  midden_config config = small_config();
  config.on_cycle = keep_cycle;
  config.observer_data = &last;
  mutator = restart(runtime, &config);

  midden_root kept;
  midden_push_root(mutator, &kept, make_node(runtime, 0));
  for (int i = 0; i != 9; ++i) make_node(runtime, 0);
  midden_collect(mutator, MIDDEN_COLLECTION_MINOR);
  const midden_cycle_stats* const cycle = &last.cycle;
  CHECK_EQ(cycle->struct_bytes, sizeof *cycle);
  CHECK_EQ(cycle->number, 1);
  CHECK_EQ(cycle->input_bytes, 10 * node_bytes);
  CHECK_EQ(cycle->survived_bytes, node_bytes);
  CHECK_EQ(cycle->reclaimed_bytes, 9 * node_bytes);
  CHECK_EQ(cycle->objects_copied, 1);
  CHECK_EQ(last.heap.young_bytes, node_bytes);
  CHECK_EQ(cycle->phase_count, MIDDEN_PHASE_RESUME + 1);
  CHECK_EQ(cycle->pause_ns, last.phases_ns);

  midden_collect(mutator, MIDDEN_COLLECTION_COMPACTING);
  CHECK_EQ(cycle->kind, MIDDEN_COLLECTION_COMPACTING);
  CHECK_EQ(cycle->promoted_bytes, node_bytes);
  const midden_heap_stats now = heap_stats(runtime);
  CHECK(memcmp(&now, &last.heap, sizeof now) == 0);

  while (cycle->number == 2) make_node(runtime, 0);
  CHECK_EQ(cycle->cause, MIDDEN_CAUSE_NURSERY_FULL);
  midden_pop_root(mutator, &kept);
}

TEST(an_idle_program_gives_its_garbage_back) {
  while (heap_stats(runtime).minors < 3) make_node(runtime, 0);
  midden_idle(mutator);
  CHECK_EQ(probe_count(runtime, "idle_collected"), 1);
  CHECK_EQ(heap_stats(runtime).backed_bytes, 0);
}

TEST(enumerators_have_names) {
  CHECK_CONTAINS(midden_cause_name(MIDDEN_CAUSE_IDLE), "idle");
  CHECK_CONTAINS(midden_collection_name(MIDDEN_COLLECTION_COMPACTING), "compacting");
  CHECK_CONTAINS(midden_cause_name(MIDDEN_CAUSE_ZEAL), "zeal");
  CHECK_CONTAINS(midden_promotion_name(MIDDEN_PROMOTION_UNTRACED), "untraced");
  CHECK_CONTAINS(midden_phase_name(MIDDEN_PHASE_RESUME), "resume");
  CHECK(midden_collection_name((midden_collection)3) == NULL);
  CHECK(midden_cause_name((midden_cause)256) == NULL);
  CHECK(midden_promotion_name((midden_promotion)-1) == NULL);
  CHECK(midden_phase_name((midden_phase)(MIDDEN_PHASE_RESUME + 1)) == NULL);
}

TEST(every_probe_can_be_listed_and_read) {
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  size_t index = 0;
  uint64_t majors = 0;
  for (const char* name; (name = midden_probe_name(index)); ++index) {
    const uint64_t count = probe_count(runtime, name);
    if (strcmp(midden_probe_meaning(index), "a major ran") == 0) majors += count;
  }
  CHECK(midden_probe_meaning(index) == NULL);
  CHECK_EQ(majors, 1);

  midden_error error = {0};
  CHECK(!midden_get_probe(runtime->heap, "mjaor", &majors, &error));
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "no probe is called 'mjaor'");
}

struct Census {
  const midden_type* node_type;
  uint64_t values;
  size_t bytes;
};

static void count_object(const midden_object_info* info, void* data) {
  struct Census* const census = data;
  census->bytes += info->bytes;
  if (info->type == census->node_type) census->values += ((struct Node*)info->object)->value;
}

TEST(the_walk_visits_every_object) {
  make_node(runtime, 1);
  make_array(runtime, 3);
  make_node(runtime, 10);
  struct Census census = {.node_type = runtime->node_type};
  midden_walk_heap(mutator, count_object, &census);
  CHECK_EQ(census.values, 11);
  CHECK_EQ(census.bytes, 2 * node_bytes + 40);
}

static void visit_global(midden_visitor* visitor, void* global) { midden_visit(visitor, global); }

TEST(a_path_leads_from_a_root_to_the_object) {
  midden_word global = 0;
  midden_root_callback* const callback =
      midden_root_callback_create(mutator, "globals", visit_global, &global, NULL);
  global = make_array(runtime, 3);
  struct Node* const suspect = as_node(make_node(runtime, 0));
  midden_store(mutator, &as_array(global)->elements[2], (midden_word)suspect);

  midden_path* path = midden_why_alive(mutator, suspect, NULL);
  CHECK_EQ(path->root_kind, MIDDEN_ROOT_CALLBACK);
  CHECK_CONTAINS(path->root_name, "globals");
  CHECK_EQ(path->step_count, 2);
  CHECK(path->steps[0].target.type == runtime->array_type);
  CHECK_EQ(path->steps[1].edge, MIDDEN_EDGE_SLOT);
  CHECK_EQ(path->steps[1].position, 24);
  CHECK(path->steps[1].target.object == suspect);
  CHECK_CONTAINS(path->text, "offset 24 -> Node (24 bytes)");
  midden_path_destroy(path);

  midden_root_callback_destroy(callback);
  path = midden_why_alive(mutator, suspect, NULL);
  CHECK_EQ(path->step_count, 0);
  CHECK_EQ(strlen(path->text), 0);
  midden_path_destroy(path);

  midden_error error = {0};
  CHECK(midden_why_alive(mutator, NULL, &error) == NULL);
  CHECK_ERROR(error, MIDDEN_ERROR_INVALID_ARGUMENT, "not in the mutator's heap");
}
