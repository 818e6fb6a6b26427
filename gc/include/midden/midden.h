// The C API: the whole contract, for runtimes in C, Rust, Zig or any language that can call C.
// docs/c-api.md is a tour, and gc/examples/stack.c is an embedding on one page.
//
// Safepoints. A call marked "safepoint" may collect, or stop for another thread's collection.
// Across one, a raw pointer to a movable object goes stale, and any object that no root reaches may
// be freed. A call keeps its own arguments alive.
//
// Pointers. None may be null, unless its call says so.
//
// Errors. A call that can fail takes a midden_error* last, which may be null, and gives null, false
// or zero when it fails. Allocation fails only for lack of room, and just gives null. A broken rule
// is a bug, not an error: where it is cheap to see, the process aborts and states the rule. No
// exception leaves a call, and no callback may unwind or longjmp out of one.
//
// Compatibility. Functions, enumerators and fields are only ever added, so a binding must treat an
// enum as a 32-bit integer that may hold a value that it does not know. A struct that may grow
// starts with `struct_bytes`, its size as its maker knew it, and any other struct is final. Of one
// that the library made, read only the fields that end within that size.

#ifndef MIDDEN_MIDDEN_H
#define MIDDEN_MIDDEN_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
// As in C, an enum can then hold any value, and so a bad one can be refused.
#define MIDDEN_ENUM_BASE : unsigned int
#define MIDDEN_NOEXCEPT noexcept
extern "C" {
#else
#define MIDDEN_ENUM_BASE
#define MIDDEN_NOEXCEPT
#endif

#define MIDDEN_MUST_USE __attribute__((warn_unused_result))

typedef struct midden_heap midden_heap;
typedef struct midden_mutator midden_mutator;
typedef struct midden_type midden_type;
typedef struct midden_visitor midden_visitor;
typedef struct midden_persistent midden_persistent;
typedef struct midden_root_callback midden_root_callback;
typedef struct midden_weak midden_weak;
typedef struct midden_ephemeron midden_ephemeron;
typedef struct midden_vector midden_vector;
typedef struct midden_map midden_map;

// ---- Errors -------------------------------------------------------------------------------------

typedef enum midden_error_code MIDDEN_ENUM_BASE {
  MIDDEN_ERROR_NONE = 0,
  MIDDEN_ERROR_INVALID_ARGUMENT = 1,  // or a MIDDEN_* variable
  MIDDEN_ERROR_OUT_OF_MEMORY = 2,
  MIDDEN_ERROR_UNSUPPORTED = 3,  // by this version of the library
  MIDDEN_ERROR_SYSTEM = 4,       // the OS refused something else
} midden_error_code;

// Only a call that fails writes to it.
typedef struct midden_error {
  midden_error_code code;
  char message[508];  // names the cause, and ends with a zero
} midden_error;

// ---- Words --------------------------------------------------------------------------------------

// What every slot and every root holds: a reference, or any other value of the runtime's.
typedef uint64_t midden_word;

// A word is a reference if (word & tag_mask) == tag, and then refers to (word & address_mask). That
// is an object's first byte, or a multiple of 8 outside every heap, as null is. A move changes no
// other bit. By default, a word is just a pointer.
typedef struct midden_reference_encoding {
  midden_word tag_mask;
  midden_word tag;
  midden_word address_mask;
} midden_reference_encoding;

// ---- Statistics ---------------------------------------------------------------------------------

typedef enum midden_collection MIDDEN_ENUM_BASE {
  MIDDEN_COLLECTION_MINOR = 0,       // the young generation
  MIDDEN_COLLECTION_MAJOR = 1,       // the whole heap
  MIDDEN_COLLECTION_COMPACTING = 2,  // a major that compacts all that gains a block
} midden_collection;

typedef enum midden_cause MIDDEN_ENUM_BASE {
  MIDDEN_CAUSE_REQUESTED = 0,
  MIDDEN_CAUSE_NURSERY_FULL = 1,
  MIDDEN_CAUSE_OLD_GROWTH = 2,
  MIDDEN_CAUSE_EXTERNAL_BYTES = 3,
  MIDDEN_CAUSE_HEAP_LIMIT = 4,
  MIDDEN_CAUSE_ZEAL = 5,
  MIDDEN_CAUSE_TURNOVER = 6,
  MIDDEN_CAUSE_IDLE = 7,
} midden_cause;

// What a cycle did with the young generation.
typedef enum midden_promotion MIDDEN_ENUM_BASE {
  MIDDEN_PROMOTION_COPYING = 0,   // moved its survivors
  MIDDEN_PROMOTION_TRACED = 1,    // marked them, and made their blocks old
  MIDDEN_PROMOTION_UNTRACED = 2,  // made all its blocks old, garbage and all
} midden_promotion;

typedef enum midden_phase MIDDEN_ENUM_BASE {
  MIDDEN_PHASE_PARK = 0,
  MIDDEN_PHASE_ROOT_PUBLICATION = 1,
  MIDDEN_PHASE_PREPARE = 2,
  MIDDEN_PHASE_TRACE = 3,
  MIDDEN_PHASE_COPY_REWRITE = 4,
  MIDDEN_PHASE_SWEEP = 5,
  MIDDEN_PHASE_FINALIZATION = 6,
  MIDDEN_PHASE_BACKING_RECLAIM = 7,
  MIDDEN_PHASE_RESUME = 8,
} midden_phase;

// Each gives a static string, or null for a value that has no name.
const char* midden_collection_name(midden_collection kind) MIDDEN_NOEXCEPT;
const char* midden_cause_name(midden_cause cause) MIDDEN_NOEXCEPT;
const char* midden_promotion_name(midden_promotion promotion) MIDDEN_NOEXCEPT;
const char* midden_phase_name(midden_phase phase) MIDDEN_NOEXCEPT;

// The fields of these two are those of midden/stats.h, which explains each.
typedef struct midden_heap_stats {
  size_t struct_bytes;
  uint64_t minors;
  uint64_t majors;
  size_t young_bytes;
  size_t old_bytes;
  size_t external_bytes;
  size_t used_block_bytes;  // what the heap limit bounds
  size_t backed_bytes;
  size_t nursery_budget_bytes;
} midden_heap_stats;

typedef struct midden_cycle_stats {
  size_t struct_bytes;
  uint64_t number;  // from 1
  midden_collection kind;
  midden_cause cause;
  midden_promotion promotion;
  uint32_t helpers;
  uint64_t zeal_point;
  const midden_heap_stats* heap;  // after the cycle

  uint64_t pause_ns;
  const uint64_t* phase_ns;  // by midden_phase
  size_t phase_count;
  uint64_t cpu_ns;

  // input = survived + reclaimed + awaiting sweep
  size_t input_bytes;
  size_t survived_bytes;
  size_t reclaimed_bytes;
  size_t awaiting_sweep_bytes;

  size_t copied_bytes;
  size_t promoted_bytes;
  size_t promoted_in_place_bytes;
  size_t surveyed_bytes;
  size_t untraced_bytes;
  size_t compacted_bytes;
  size_t returned_bytes;
  size_t lazily_reclaimed_bytes;
  size_t lazily_returned_bytes;
  size_t scratch_bytes;

  uint64_t objects_survived;
  uint64_t objects_copied;
  uint64_t objects_compacted;
  uint64_t blocks_evacuated;

  uint64_t work_slots;
  uint64_t work_blocks;
  uint64_t work_entries;
  uint64_t work_surveyed_slots;
} midden_cycle_stats;

// Not for native code. `struct_bytes` is sizeof *stats. Fields that the library does not know are
// zeroed.
void midden_get_heap_stats(const midden_mutator* mutator, midden_heap_stats* stats,
                           size_t struct_bytes) MIDDEN_NOEXCEPT;

// Probes count the branches that the collector took. These two list them from 0, and give null past
// the last. A probe keeps its name from release to release, but not its index.
const char* midden_probe_name(size_t index) MIDDEN_NOEXCEPT;
const char* midden_probe_meaning(size_t index) MIDDEN_NOEXCEPT;

// Any thread, at any time. The barrier's probes arrive with the next pause or detach.
MIDDEN_MUST_USE bool midden_get_probe(const midden_heap* heap, const char* name, uint64_t* count,
                                      midden_error* error) MIDDEN_NOEXCEPT;

// ---- Configuration ------------------------------------------------------------------------------

typedef enum midden_promotion_mode MIDDEN_ENUM_BASE {
  MIDDEN_PROMOTION_MODE_ADAPTIVE = 0,  // in place where nearly all survives
  MIDDEN_PROMOTION_MODE_COPYING = 1,
  MIDDEN_PROMOTION_MODE_TRACED = 2,  // always in place
} midden_promotion_mode;

typedef enum midden_zeal_unit MIDDEN_ENUM_BASE {
  MIDDEN_ZEAL_UNIT_POINTS = 0,  // allocations and polls
  MIDDEN_ZEAL_UNIT_BYTES = 1,
} midden_zeal_unit;

// One fewer than the cores, up to 7.
#define MIDDEN_DEFAULT_HELPERS SIZE_MAX

// Start from midden_config_init. The fields are those of midden/config.h and midden/instruments.h,
// which explain each and give its range.
typedef struct midden_config {
  size_t struct_bytes;
  midden_reference_encoding references;

  size_t heap_limit_bytes;
  size_t block_bytes;
  size_t large_object_bytes;
  size_t initial_nursery_bytes;
  size_t min_nursery_bytes;
  size_t max_nursery_bytes;
  size_t tenuring_age;
  size_t min_old_growth_bytes;
  size_t old_growth_percent;
  size_t sparse_block_percent;
  size_t compaction_reserve_percent;
  size_t mark_stack_entries;
  size_t scan_chunk_elements;
  size_t in_place_percent;
  size_t sample_bytes;
  size_t untraced_budget_bytes;
  size_t dead_budget_bytes;
  size_t helpers;
  size_t helper_wake_slots;
  size_t range_blocks;
  size_t barrier_batch_slots;
  uint64_t slow_mutator_after_ms;
  midden_promotion_mode promotion;
  bool compaction;
  bool lazy_sweep;
  bool read_environment;  // lets the MIDDEN_* variables override fields

  // The instruments.
  bool protect_fromspace;
  bool verify;
  bool supervised;
  bool has_seed;
  bool reserved;  // false
  midden_zeal_unit zeal_unit;
  uint64_t zeal;
  uint64_t seed;
  const uint64_t* zeal_at;
  size_t zeal_at_count;
  size_t quarantine_cycles;
  size_t quarantine_bytes;
  const char* require;     // "moved,polls", or null
  const char* trace_file;  // or null

  // The observer. Either function may be null. Calls come on the thread that collects, must not
  // call into the heap, and may not keep their pointers. Calls of one function never overlap.
  void* observer_data;
  // The other mutators are running again.
  void (*on_cycle)(const midden_cycle_stats* cycle, void* observer_data);
  // A pause is still waiting for this mutator. If null, it is named on stderr.
  void (*on_slow_mutator)(const char* name, uint64_t waited_ms, void* observer_data);
} midden_config;

// Fills in the defaults. `struct_bytes` is sizeof *config. Fields that the library does not know
// are zeroed, and midden_heap_create refuses any other value in them.
void midden_config_init(midden_config* config, size_t struct_bytes) MIDDEN_NOEXCEPT;

// ---- Heaps --------------------------------------------------------------------------------------

// A process may have any number, with no reference from one to another. A null `config` means the
// defaults. The heap copies it, with its strings and its list.
MIDDEN_MUST_USE midden_heap* midden_heap_create(const midden_config* config,
                                                midden_error* error) MIDDEN_NOEXCEPT;

// Every mutator must have detached. Runs the remaining destructors and no finalizer, and leaves
// zero in every persistent. Like every function that destroys or detaches, it ignores null.
void midden_heap_destroy(midden_heap* heap) MIDDEN_NOEXCEPT;

// What is in force, variables included. Its strings and its list last as long as the heap.
void midden_get_config(const midden_heap* heap, midden_config* config,
                       size_t struct_bytes) MIDDEN_NOEXCEPT;

// ---- Mutators -----------------------------------------------------------------------------------

// A mutator is one thread's attachment to a heap. A pause waits for every running mutator, so a
// thread polls in long loops and blocks only in native code. A thread that is attached to several
// heaps runs in one at a time, and is in native code for the others.
//
// The end of a thread detaches its mutators, and so does a fork in a child that lacks the thread.
// midden_detach then only frees them, even after their heap. No call acts on a pthread_cancel.

// Safepoint. Waits for any pause under way. The first 31 bytes of `name`, which may be null, appear
// in reports.
MIDDEN_MUST_USE midden_mutator* midden_attach(midden_heap* heap, const char* name,
                                              midden_error* error) MIDDEN_NOEXCEPT;
// Even from native code. No stack root and no no-collection scope may be left.
void midden_detach(midden_mutator* mutator) MIDDEN_NOEXCEPT;
midden_heap* midden_heap_of(const midden_mutator* mutator) MIDDEN_NOEXCEPT;

// Safepoint.
void midden_poll(midden_mutator* mutator) MIDDEN_NOEXCEPT;

// Safepoint. False inside a no-collection scope, where it does nothing. A minor is followed by a
// major, if one is due.
bool midden_collect(midden_mutator* mutator, midden_collection kind) MIDDEN_NOEXCEPT;

// Safepoint. Says that the program has nothing to do. The heap collects and gives memory back to
// the OS, if that is worth its cost, so an event loop may call it whenever it is about to wait.
void midden_idle(midden_mutator* mutator) MIDDEN_NOEXCEPT;

// Both are safepoints. In between, pauses go ahead without this thread, which must not touch the
// heap or its roots, except for pinned objects' raw bytes. Native regions do not nest.
void midden_enter_native(midden_mutator* mutator) MIDDEN_NOEXCEPT;
void midden_leave_native(midden_mutator* mutator) MIDDEN_NOEXCEPT;

// In between, nothing moves and nothing is freed. The nursery overruns its budget, an allocation at
// the heap limit fails without collecting, and other threads' pauses wait. Scopes nest. Neither
// call is a safepoint. A cycle that came due in between runs at the next safepoint outside.
void midden_enter_no_collection(midden_mutator* mutator) MIDDEN_NOEXCEPT;
void midden_leave_no_collection(midden_mutator* mutator) MIDDEN_NOEXCEPT;

// Safepoint. Counts memory that objects hold outside the heap towards the next collection.
void midden_add_external_bytes(midden_mutator* mutator, size_t bytes) MIDDEN_NOEXCEPT;
// Any thread, at any time, and from a destructor.
void midden_remove_external_bytes(midden_heap* heap, size_t bytes) MIDDEN_NOEXCEPT;

// ---- Types and allocation -----------------------------------------------------------------------

// Bit i stands for the word at byte 8i.
typedef uint64_t midden_slot_map;

// The map of one field. It does not compile unless that is a word within the first 512 bytes.
#define MIDDEN_SLOT(type, field)                                              \
  ((midden_slot_map)sizeof(char[MIDDEN_IS_MAPPED_WORD(type, field) ? 1 : -1]) \
   << offsetof(type, field) / 8)
#define MIDDEN_IS_MAPPED_WORD(type, field) \
  (sizeof(((type*)0)->field) == 8 && offsetof(type, field) % 8 == 0 && offsetof(type, field) < 512)

// Zero is the default for every field but `struct_bytes` and `fixed_bytes`.
typedef struct midden_type_info {
  size_t struct_bytes;  // sizeof(midden_type_info)
  const char* name;     // for reports
  void* data;           // the runtime's own, and no reference

  // Without the header. Objects are aligned to 8 bytes, and no more.
  size_t fixed_bytes;
  midden_slot_map slots;

  // If not zero, an array of such elements starts at `fixed_bytes`. The object's first word is then
  // its length, which the collector sets and relies on.
  size_t element_bytes;
  midden_slot_map element_slots;

  // Both run inside a pause, on any mutator's thread, and must be content with an object that is
  // still all zeros. Neither may follow a reference.
  //
  // `trace` reports the references that no map lists. They may lie off the heap.
  void (*trace)(void* object, midden_visitor* visitor);
  // `destroy` runs exactly once, with the heap's teardown if not before, and needs the flag
  // MIDDEN_TYPE_NON_MOVING. It may free memory, destroy persistents and remove external bytes.
  void (*destroy)(void* object);
  uint64_t flags;

  // Words that may hold an object's address without referring to it. Only MIDDEN_VERIFY cares.
  midden_slot_map raw_words;
  midden_slot_map element_raw_words;
  size_t raw_from_byte;  // if not zero: all from this offset on, elements included
} midden_type_info;

// Its objects are born old, under a lock, and only a major frees them.
#define MIDDEN_TYPE_NON_MOVING 1ULL

// Copies `info` and its name. Any number of heaps and threads may share a type.
MIDDEN_MUST_USE midden_type* midden_type_create(const midden_type_info* info,
                                                midden_error* error) MIDDEN_NOEXCEPT;
// A type must outlive its objects, the dead but uncollected ones included.
void midden_type_destroy(midden_type* type) MIDDEN_NOEXCEPT;

// A `trace` or a `destroy` may ask these of its own object. Weak references, ephemerons, containers
// and their storage have the library's own types, whose data is null.
const midden_type* midden_type_of(const void* object) MIDDEN_NOEXCEPT;
const char* midden_type_name(const midden_type* type) MIDDEN_NOEXCEPT;
void* midden_type_data(const midden_type* type) MIDDEN_NOEXCEPT;

// Safepoint. A zeroed object, with `length` elements if its type has any. Null if the size
// overflows, or if there is no room after collecting and compacting; the heap stays usable.
MIDDEN_MUST_USE void* midden_allocate(midden_mutator* mutator, const midden_type* type,
                                      size_t length) MIDDEN_NOEXCEPT;

// Report references from a `trace` or a root callback. A visit may rewrite the word, so pass the
// word itself and never a copy. A callback may run several times in a pause, and only visits.
void midden_visit(midden_visitor* visitor, midden_word* word) MIDDEN_NOEXCEPT;
void midden_visit_range(midden_visitor* visitor, midden_word* words, size_t count) MIDDEN_NOEXCEPT;

// ---- Stores -------------------------------------------------------------------------------------

// Every write of a reference into an object needs a barrier, so it takes one of these calls. None
// is a safepoint. A store releases, so threads may race on a slot that they read with midden_load.
// Where none does, a plain read will do.
midden_word midden_load(const midden_word* slot) MIDDEN_NOEXCEPT;

// These four are for slots that a type's maps list.
void midden_store(midden_mutator* mutator, midden_word* slot, midden_word word) MIDDEN_NOEXCEPT;
// A store with no barrier, for a movable object that this thread allocated since its last safepoint
// and has not yet shared. A plain write does as well, but this aborts if the object is old.
void midden_initialize(midden_mutator* mutator, midden_word* slot,
                       midden_word word) MIDDEN_NOEXCEPT;
// Stores `desired` if the slot holds *expected. Otherwise loads the slot into *expected.
bool midden_compare_exchange(midden_mutator* mutator, midden_word* slot, midden_word* expected,
                             midden_word desired) MIDDEN_NOEXCEPT;
// Like memmove, of `count` slots of one object. `from` may lie anywhere.
void midden_copy_slots(midden_mutator* mutator, midden_word* to, const midden_word* from,
                       size_t count) MIDDEN_NOEXCEPT;

// These two are for words that the `trace` of `owner` reports. Either store each with the first, or
// write any number and call the second before the next safepoint.
void midden_store_owned(midden_mutator* mutator, const void* owner, midden_word* slot,
                        midden_word word) MIDDEN_NOEXCEPT;
void midden_owner_barrier(midden_mutator* mutator, const void* owner) MIDDEN_NOEXCEPT;

// ---- Roots --------------------------------------------------------------------------------------

// A root on the C stack. While it is pushed it must stay where it is, and the collector keeps
// `word` alive and up to date. Read and write `word` directly.
typedef struct midden_root {
  midden_word word;
  struct midden_root* below;
} midden_root;

// Last in, first out.
void midden_push_root(midden_mutator* mutator, midden_root* root, midden_word word) MIDDEN_NOEXCEPT;
void midden_pop_root(midden_mutator* mutator, midden_root* root) MIDDEN_NOEXCEPT;

// For an early exit or a longjmp: note the top, which may be null, and later pop all that is above
// it. The roots that this pops are not touched, so their frames may be gone.
midden_root* midden_top_root(midden_mutator* mutator) MIDDEN_NOEXCEPT;
void midden_unwind_roots(midden_mutator* mutator, midden_root* top) MIDDEN_NOEXCEPT;

// A persistent is a root that lives as long as you like. Running mutators of its heap may get and
// set it at the same time. Any thread may destroy it, even while the heap is being destroyed, or
// after it is gone.
MIDDEN_MUST_USE midden_persistent* midden_persistent_create(midden_mutator* mutator,
                                                            midden_word word,
                                                            midden_error* error) MIDDEN_NOEXCEPT;
// A pin is a persistent whose object does not move, so that native code may use its raw bytes.
MIDDEN_MUST_USE midden_persistent* midden_pin_create(midden_mutator* mutator, midden_word word,
                                                     midden_error* error) MIDDEN_NOEXCEPT;
midden_word midden_persistent_get(const midden_persistent* persistent) MIDDEN_NOEXCEPT;
void midden_persistent_set(midden_mutator* mutator, midden_persistent* persistent,
                           midden_word word) MIDDEN_NOEXCEPT;
void midden_persistent_destroy(midden_persistent* persistent) MIDDEN_NOEXCEPT;

// For roots in the runtime's own structures, such as a VM's stack. Every cycle calls `visit_roots`,
// on any mutator's thread, so they need no barrier. `name` is copied, and appears in reports. A
// root callback may outlive the mutator, and is destroyed as freely as a persistent.
MIDDEN_MUST_USE midden_root_callback* midden_root_callback_create(
    midden_mutator* mutator, const char* name,
    void (*visit_roots)(midden_visitor* visitor, void* data), void* data,
    midden_error* error) MIDDEN_NOEXCEPT;
void midden_root_callback_destroy(midden_root_callback* callback) MIDDEN_NOEXCEPT;

// ---- Weak references, finalizers and IDs --------------------------------------------------------

// A weak reference and an ephemeron are objects on the heap: root them or store them like any
// other. Clearing leaves the all-zero word. midden/weak.h gives the order in which a cycle clears
// them, queues finalizers and drops IDs.

// Safepoint. Null if there is no room.
MIDDEN_MUST_USE midden_weak* midden_allocate_weak(midden_mutator* mutator,
                                                  midden_word target) MIDDEN_NOEXCEPT;
midden_word midden_weak_get(const midden_weak* weak) MIDDEN_NOEXCEPT;

// Safepoint. Null if there is no room. It holds its value for as long as something else holds its
// key. A value that is set after the key was cleared is held for good.
MIDDEN_MUST_USE midden_ephemeron* midden_allocate_ephemeron(midden_mutator* mutator,
                                                            midden_word key,
                                                            midden_word value) MIDDEN_NOEXCEPT;
midden_word midden_ephemeron_key(const midden_ephemeron* ephemeron) MIDDEN_NOEXCEPT;
midden_word midden_ephemeron_value(const midden_ephemeron* ephemeron) MIDDEN_NOEXCEPT;
void midden_ephemeron_set_value(midden_mutator* mutator, midden_ephemeron* ephemeron,
                                midden_word value) MIDDEN_NOEXCEPT;

// `run` is ordinary code: it may allocate, collect, resurrect its object or free this struct.
// `object` is a root that lasts for the call, and holds the object's address with the heap's tag.
typedef struct midden_finalizer {
  void (*run)(midden_mutator* mutator, const midden_word* object, void* data);
  void* data;
} midden_finalizer;

// The cycle that finds the object unreachable queues the finalizer, once. `finalizer` is not
// copied: it must last until it runs, is cancelled or the heap is destroyed. Objects may share one,
// and an object may have several.
MIDDEN_MUST_USE bool midden_add_finalizer(midden_mutator* mutator, void* object,
                                          const midden_finalizer* finalizer,
                                          midden_error* error) MIDDEN_NOEXCEPT;
// Cancels those of the object's finalizers that are not queued yet, and says how many.
size_t midden_cancel_finalizers(midden_mutator* mutator, const void* object) MIDDEN_NOEXCEPT;
// Safepoint. Runs queued finalizers, in no given order, until there is none. Says how many. Inside
// a finalizer it runs none, and leaves them to the outer call.
size_t midden_run_finalizers(midden_mutator* mutator) MIDDEN_NOEXCEPT;
// Queues those of reachable objects too, for a runtime that wants them run at exit.
void midden_queue_all_finalizers(midden_mutator* mutator) MIDDEN_NOEXCEPT;

// Not zero, unique in the process and never reused. No move or resurrection changes an ID, and it
// does not keep its object alive.
typedef uint64_t midden_id;

// Assigns the ID on the first request.
MIDDEN_MUST_USE midden_id midden_id_of(midden_mutator* mutator, const void* object,
                                       midden_error* error) MIDDEN_NOEXCEPT;
// Zero if the object has no ID yet.
midden_id midden_peek_id(midden_mutator* mutator, const void* object) MIDDEN_NOEXCEPT;
// The object, reachable or not, until a collection frees it. Null from then on.
void* midden_find(midden_mutator* mutator, midden_id id) MIDDEN_NOEXCEPT;

// ---- Containers ---------------------------------------------------------------------------------

// A vector and a map are objects on the heap: root them or store them like any other. A safepoint
// here may move its container. If there is no room it gives null or false, and leaves the contents
// as they were. Threads may read one at the same time; one that writes needs a lock against all
// others. midden/heap_vector.h and midden/identity_map.h give the costs.

// Safepoint. An empty, growable array of slots. An index that is out of range aborts.
MIDDEN_MUST_USE midden_vector* midden_allocate_vector(midden_mutator* mutator) MIDDEN_NOEXCEPT;
size_t midden_vector_size(const midden_vector* vector) MIDDEN_NOEXCEPT;
size_t midden_vector_capacity(const midden_vector* vector) MIDDEN_NOEXCEPT;
midden_word midden_vector_get(const midden_vector* vector, size_t index) MIDDEN_NOEXCEPT;
void midden_vector_set(midden_mutator* mutator, midden_vector* vector, size_t index,
                       midden_word word) MIDDEN_NOEXCEPT;
// Both give the element that they remove.
midden_word midden_vector_pop(midden_mutator* mutator, midden_vector* vector) MIDDEN_NOEXCEPT;
midden_word midden_vector_erase(midden_mutator* mutator, midden_vector* vector,
                                size_t index) MIDDEN_NOEXCEPT;
void midden_vector_clear(midden_mutator* mutator, midden_vector* vector) MIDDEN_NOEXCEPT;

// These four are safepoints, and may fail, only past the capacity.
MIDDEN_MUST_USE bool midden_vector_push(midden_mutator* mutator, midden_vector* vector,
                                        midden_word word) MIDDEN_NOEXCEPT;
// `index` is at most the size.
MIDDEN_MUST_USE bool midden_vector_insert(midden_mutator* mutator, midden_vector* vector,
                                          size_t index, midden_word word) MIDDEN_NOEXCEPT;
// New elements are the all-zero word.
MIDDEN_MUST_USE bool midden_vector_resize(midden_mutator* mutator, midden_vector* vector,
                                          size_t count) MIDDEN_NOEXCEPT;
MIDDEN_MUST_USE bool midden_vector_reserve(midden_mutator* mutator, midden_vector* vector,
                                           size_t count) MIDDEN_NOEXCEPT;
// Safepoint. With midden_vector_clear, the only way for the capacity to fall.
bool midden_vector_shrink_to_fit(midden_mutator* mutator, midden_vector* vector) MIDDEN_NOEXCEPT;

// Safepoints. An empty map, in which two keys are the same if they are the same word, tag and all.
// The first holds its keys and values. The second holds a value only while something else holds its
// key, and loses the entry once the key is freed. A word that refers to no object is never lost.
MIDDEN_MUST_USE midden_map* midden_allocate_map(midden_mutator* mutator) MIDDEN_NOEXCEPT;
MIDDEN_MUST_USE midden_map* midden_allocate_weak_map(midden_mutator* mutator) MIDDEN_NOEXCEPT;
// A weak map walks its entries to count them, and any safepoint may leave it fewer.
size_t midden_map_size(const midden_map* map) MIDDEN_NOEXCEPT;
size_t midden_map_capacity(const midden_map* map) MIDDEN_NOEXCEPT;
// Both give false if the key is absent, and then the first leaves *value alone. `value` may be
// null.
bool midden_map_get(midden_mutator* mutator, const midden_map* map, midden_word key,
                    midden_word* value) MIDDEN_NOEXCEPT;
bool midden_map_erase(midden_mutator* mutator, midden_map* map, midden_word key) MIDDEN_NOEXCEPT;
void midden_map_clear(midden_mutator* mutator, midden_map* map) MIDDEN_NOEXCEPT;
// Safepoint, if the key is new. An object gets an ID when it is added as a key.
MIDDEN_MUST_USE bool midden_map_set(midden_mutator* mutator, midden_map* map, midden_word key,
                                    midden_word value) MIDDEN_NOEXCEPT;
// Safepoint. Drops the erased and dead entries now, and makes the capacity as small as it can be.
bool midden_map_shrink_to_fit(midden_mutator* mutator, midden_map* map) MIDDEN_NOEXCEPT;

// Copies of the words, which are no roots.
typedef struct midden_map_entry {
  midden_word key;
  midden_word value;
} midden_map_entry;

// Walks the entries in the order in which their keys were added, from a *cursor of zero, and gives
// false past the last. The map may change in any way between steps, with any number of walks open.
// A walk meets each entry once, those added on its way included, unless the entry is gone by its
// turn. A key that is erased and set again is a new entry.
bool midden_map_next(const midden_map* map, size_t* cursor,
                     midden_map_entry* entry) MIDDEN_NOEXCEPT;

// ---- Inspection ---------------------------------------------------------------------------------

typedef struct midden_object_info {
  void* object;
  const midden_type* type;
  size_t bytes;  // header included
} midden_object_info;

// Safepoint, and not for a no-collection scope. Stops the world and visits, in address order, every
// object that no collection has freed yet. `visit` may read objects, and must not allocate or
// store.
void midden_walk_heap(midden_mutator* mutator,
                      void (*visit)(const midden_object_info* info, void* data),
                      void* data) MIDDEN_NOEXCEPT;

typedef enum midden_root_kind MIDDEN_ENUM_BASE {
  MIDDEN_ROOT_STACK = 0,
  MIDDEN_ROOT_PERSISTENT = 1,
  MIDDEN_ROOT_PIN = 2,
  MIDDEN_ROOT_CALLBACK = 3,
  MIDDEN_ROOT_FINALIZER_QUEUE = 4,
} midden_root_kind;

typedef enum midden_edge_kind MIDDEN_ENUM_BASE {
  MIDDEN_EDGE_ROOT = 0,
  MIDDEN_EDGE_SLOT = 1,       // `position` is its byte offset in the previous object
  MIDDEN_EDGE_TRACED = 2,     // `position` counts the visits that came before it
  MIDDEN_EDGE_EPHEMERON = 3,  // the value of the previous object, whose key is reachable
} midden_edge_kind;

typedef struct midden_path_step {
  midden_edge_kind edge;
  size_t position;
  midden_object_info target;  // its `object` is valid until the next safepoint
} midden_path_step;

typedef struct midden_path {
  size_t struct_bytes;
  const midden_path_step* steps;  // from the root's object to the one asked about
  size_t step_count;              // zero if no root reaches it, and then the strings are empty
  midden_root_kind root_kind;
  const char* root_name;  // of a stack root's mutator, or of the callback
  const char* text;       // one line for the root, and one for each step
} midden_path;

// Safepoint, and not for a no-collection scope. Finds a path from a root to the object: a shortest
// one, unless it passes an ephemeron. Takes memory in proportion to the heap.
MIDDEN_MUST_USE midden_path* midden_why_alive(midden_mutator* mutator, void* object,
                                              midden_error* error) MIDDEN_NOEXCEPT;
void midden_path_destroy(midden_path* path) MIDDEN_NOEXCEPT;

// ---- Fast paths, for compilers that inline them -------------------------------------------------

// The steps are those of version 1, which no release changes. The numbers may change with any
// release: read them from midden_fast_paths, or build in the constants below and check their
// version. [x] is the field of the mutator that lies `x_offset` bytes past its midden_mutator*.
// Each has 64 bits, but for [poll]. Arithmetic is unsigned, and wraps.
//
// Allocate an object of a movable type. A failed test means: call midden_allocate instead.
//   1. If the type has elements, test length <= max_length. If not, length is 0.
//   2. bytes = (8 + fixed_bytes + length * element_bytes + 7) & ~7
//   3. Test bytes <= [max_object_bytes]. That always holds if bytes <= always_small_bytes.
//   4. start = [cursor]. Test bytes <= [limit] - start. Then [cursor] = start + bytes.
//   5. Write the midden_type* at start, and zeros to the rest. The object is at start + 8. If the
//      type has elements, write the length to its first word.
// Zeros that are overwritten before the next safepoint may be left out. Until then, and until it is
// shared, the object is filled in by plain writes, whether the steps or the call gave it.
//
// Poll.
//   1. Load the 32 bits of [poll], atomically and relaxed. Unless they are 0, call midden_poll.
//
// An address is young if the byte at [generations] + (address >> [block_shift]) is
// young_generation. Only an address in the heap may be tested.
//
// Store a word in a slot that a map lists. Steps 3 to 5 may come in any order.
//   1. Store it, atomically and releasing.
//   2. Stop if the slot's address is young.
//   3. Stop unless (word & [tag_mask]) == [tag].
//   4. Load the 64 bits at [slot_bits] + (slot >> 9) * 8, atomically and relaxed. Stop if bit
//      (slot >> 3) & 63 is set.
//   5. target = word & [address_mask]. Stop unless target - [heap_base] < [heap_bytes] and target
//      is young.
//   6. Call midden_remember_slot.
//
// The owner barrier.
//   1. Unless the owner's address is young, call midden_owner_barrier.
//
// Push a stack root: root->below = [top_root], and [top_root] = root.
// Pop it: [top_root] = root->below.
//
// Zeal keeps [limit] at [cursor], and [poll] set, so these steps cannot bypass it. So does a cycle
// that came due in a no-collection scope. Another thread's pause sets only [poll].
#define MIDDEN_FAST_PATHS_VERSION 1

typedef struct midden_fast_paths {
  size_t struct_bytes;
  uint32_t version;         // of the steps
  uint32_t layout_version;  // of the numbers: it changes whenever one of them does

  uint32_t max_length;
  uint32_t always_small_bytes;
  uint32_t young_generation;

  // Any safepoint may change these fields, and any thread may change [poll].
  uint32_t cursor_offset;
  uint32_t limit_offset;
  uint32_t poll_offset;
  uint32_t top_root_offset;

  // These are the same in all of a heap's mutators, for its whole life, so a JIT may read each once
  // and embed it. The last two are tables' addresses less the heap's offset in them, so they need
  // not point at anything themselves. The tables' contents do change.
  uint32_t max_object_bytes_offset;
  uint32_t heap_base_offset;
  uint32_t heap_bytes_offset;
  uint32_t block_shift_offset;
  uint32_t tag_mask_offset;
  uint32_t tag_offset;
  uint32_t address_mask_offset;
  uint32_t generations_offset;
  uint32_t slot_bits_offset;
} midden_fast_paths;

// The same numbers, for code that is compiled ahead of time. Before it runs, such code checks that
// the library's `layout_version` is the MIDDEN_LAYOUT_VERSION that it was built with.
enum {
  MIDDEN_LAYOUT_VERSION = 1,

  MIDDEN_LAYOUT_MAX_LENGTH = INT32_MAX,
  MIDDEN_LAYOUT_ALWAYS_SMALL_BYTES = 64,
  MIDDEN_LAYOUT_YOUNG_GENERATION = 1,

  MIDDEN_LAYOUT_CURSOR_OFFSET = 16,
  MIDDEN_LAYOUT_LIMIT_OFFSET = 24,
  MIDDEN_LAYOUT_POLL_OFFSET = 32,
  MIDDEN_LAYOUT_TOP_ROOT_OFFSET = 40,

  MIDDEN_LAYOUT_MAX_OBJECT_BYTES_OFFSET = 104,
  MIDDEN_LAYOUT_HEAP_BASE_OFFSET = 48,
  MIDDEN_LAYOUT_HEAP_BYTES_OFFSET = 56,
  MIDDEN_LAYOUT_BLOCK_SHIFT_OFFSET = 128,
  MIDDEN_LAYOUT_TAG_MASK_OFFSET = 80,
  MIDDEN_LAYOUT_TAG_OFFSET = 88,
  MIDDEN_LAYOUT_ADDRESS_MASK_OFFSET = 96,
  MIDDEN_LAYOUT_GENERATIONS_OFFSET = 112,
  MIDDEN_LAYOUT_SLOT_BITS_OFFSET = 120,
};

// Static data. `version` is that of the steps that your code takes. It is MIDDEN_ERROR_UNSUPPORTED
// if this library cannot honour them, and the functions above are then the way.
MIDDEN_MUST_USE const midden_fast_paths* midden_get_fast_paths(uint32_t version,
                                                               midden_error* error) MIDDEN_NOEXCEPT;

// Step 6 of a store. Not a safepoint. The slot's bit may be set later, and a repeat does no harm.
void midden_remember_slot(midden_mutator* mutator, const midden_word* slot) MIDDEN_NOEXCEPT;

#ifdef __cplusplus
}  // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif  // MIDDEN_MIDDEN_H
