#include "workload.h"

#include "../check.h"

enum { table_length = 48, register_count = 4 };

struct Box {
  midden_word contents;
  uint64_t serial;
};

struct Array {
  uint64_t length;
  midden_word elements[];
};

// Only its callback reports its references.
struct Frame {
  midden_word registers[register_count];
};

struct Program {
  struct Thread* thread;
  const struct Classes* classes;
  midden_reference_encoding encoding;
  enum Mistake mistake;
  midden_root table;
  midden_root frame;
  // The serial of the box that each should hold, or zero.
  uint64_t in_table[table_length];
  uint64_t in_frame[register_count];
};

static void trace_frame(void* frame, midden_visitor* visitor) {
  midden_visit_range(visitor, ((struct Frame*)frame)->registers, register_count);
}

static struct Class create_class(midden_type_info info) {
  info.struct_bytes = sizeof info;
  const struct Class class = {midden_type_create(&info, NULL), info.fixed_bytes,
                              info.element_bytes};
  CHECK(class.type != NULL);
  return class;
}

struct Classes create_classes(void) {
  const midden_type_info box = {
      .name = "Box", .fixed_bytes = sizeof(struct Box), .slots = MIDDEN_SLOT(struct Box, contents)};
  const midden_type_info array = {.name = "Array",
                                  .fixed_bytes = sizeof(struct Array),
                                  .element_bytes = sizeof(midden_word),
                                  .element_slots = 1};
  const midden_type_info frame = {
      .name = "Frame", .fixed_bytes = sizeof(struct Frame), .trace = trace_frame};
  return (struct Classes){create_class(box), create_class(array), create_class(frame)};
}

void destroy_classes(const struct Classes* classes) {
  midden_type_destroy(classes->box.type);
  midden_type_destroy(classes->array.type);
  midden_type_destroy(classes->frame.type);
}

static void* object_in(const struct Program* program, midden_word word) {
  return (void*)(word & program->encoding.address_mask);
}

static midden_word make(struct Program* program, const struct Class* class, size_t length) {
  const void* const object = allocate(program->thread, class, length);
  CHECK(object != NULL);
  return (midden_word)object | program->encoding.tag;
}

// Now and then it is that of a large object, which would fit in the buffer and must not go there.
static size_t length_for(uint64_t serial) { return serial % 101 == 0 ? 200 : 1 + serial % 9; }

// A box that holds an array, whose last element leads back to the box.
static midden_word make_box(struct Program* program, uint64_t serial) {
  midden_root contents;
  push_root(program->thread, &contents,
            make(program, &program->classes->array, length_for(serial)));
  const midden_word reference = make(program, &program->classes->box, 0);
  struct Box* const box = object_in(program, reference);
  struct Array* const array = object_in(program, contents.word);
  CHECK_EQ(box->serial, 0);
  box->serial = serial;
  box->contents = contents.word;
  store(program->thread, &array->elements[array->length - 1], reference);
  pop_root(program->thread, &contents);
  return reference;
}

static void check_box(const struct Program* program, midden_word reference, uint64_t serial) {
  if (serial == 0) return;
  const struct Box* const box = object_in(program, reference);
  CHECK_EQ(box->serial, serial);
  const struct Array* const array = object_in(program, box->contents);
  CHECK_EQ(array->length, length_for(serial));
  for (size_t i = 0; i != array->length - 1; ++i) CHECK_EQ(array->elements[i], 0);
  CHECK_EQ(array->elements[array->length - 1], reference);
}

static void replace_in_table(struct Program* program, uint64_t serial) {
  const size_t index = serial * 7 % table_length;
  const midden_word box = make_box(program, serial);
  struct Array* const table = object_in(program, program->table.word);
  midden_word* const slot = &table->elements[index];
  check_box(program, *slot, program->in_table[index]);
  program->in_table[index] = serial;
  if (program->mistake == no_slot_barrier) {
    *slot = box;
    return;
  }
  // Where the encoding has integers, the first is one that looks like the box.
  store(program->thread, slot, box ^ program->encoding.tag_mask);
  store(program->thread, slot, program->encoding.tag);
  store(program->thread, slot, program->table.word);
  store(program->thread, slot, box);
  store(program->thread, slot, box);
}

static void replace_in_frame(struct Program* program, uint64_t serial) {
  const size_t index = serial / 2 % register_count;
  const midden_word box = make_box(program, serial);
  struct Frame* const frame = object_in(program, program->frame.word);
  check_box(program, frame->registers[index], program->in_frame[index]);
  program->in_frame[index] = serial;
  frame->registers[index] = box;
  if (program->mistake != no_owner_barrier) owner_barrier(program->thread, frame);
}

void run_workload(struct Thread* thread, const struct Classes* classes,
                  midden_reference_encoding encoding, uint64_t rounds, enum Mistake mistake) {
  struct Program program = {
      .thread = thread, .classes = classes, .encoding = encoding, .mistake = mistake};
  push_root(thread, &program.table, make(&program, &classes->array, table_length));
  push_root(thread, &program.frame, make(&program, &classes->frame, 0));
  owner_barrier(thread, object_in(&program, program.frame.word));
  for (uint64_t round = 1; round <= rounds; ++round) {
    replace_in_table(&program, 2 * round - 1);
    replace_in_frame(&program, 2 * round);
    poll_for_pause(thread);
    // A slot whose target is always young stays remembered, until a major.
    if (round % (rounds / 4) == 0) midden_collect(thread->mutator, MIDDEN_COLLECTION_MAJOR);
  }
  pop_root(thread, &program.frame);
  pop_root(thread, &program.table);
}
