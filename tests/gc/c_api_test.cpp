// What a test in C cannot see of the C API: failures of operator new, and aborts. The rest is in
// tests/c_api/.

#include <gtest/gtest.h>

#include <string>

#include "midden/gc.h"
#include "midden/midden.h"
#include "new_watch.h"

namespace midden::test {
namespace {

static_assert(sizeof(Type) == 80,
              "give Type's new field to midden_type_info too, and then update this size");

class CApi : public ::testing::Test {
 protected:
  ~CApi() override {
    midden_detach(mutator);
    midden_heap_destroy(heap);
    midden_type_destroy(type);
  }

  static midden_type_info describe_cell() {
    midden_type_info info{};
    info.struct_bytes = sizeof info;
    info.name = "A name that is too long to lie inside a string";
    info.fixed_bytes = sizeof(midden_root);
    info.slots = MIDDEN_SLOT(midden_root, word);
    return info;
  }

  // Fails each of the call's allocations in turn, and gives its result once none fails.
  template <class Call>
  static auto survive_starvation(const std::string& subject, Call call) {
    for (std::size_t allowed = 0;; ++allowed) {
      midden_error error{};
      const auto result = [&] {
        const NewWatch watch(allowed);
        return call(&error);
      }();
      if (result) {
        EXPECT_GT(allowed, 0U) << subject;
        return result;
      }
      EXPECT_EQ(error.code, MIDDEN_ERROR_OUT_OF_MEMORY) << error.message;
      EXPECT_EQ(std::string(error.message).find("out of memory for " + subject), 0U)
          << error.message;
    }
  }

  const midden_type_info cell = describe_cell();
  midden_type* type = midden_type_create(&cell, nullptr);
  midden_heap* heap = midden_heap_create(nullptr, nullptr);
  midden_mutator* mutator = midden_attach(heap, "main", nullptr);
};

TEST_F(CApi, ReportsEveryFailureOfNewAsAnError) {
  midden_heap_destroy(survive_starvation(
      "a heap", [&](midden_error* error) { return midden_heap_create(nullptr, error); }));
  midden_detach(survive_starvation(
      "a mutator", [&](midden_error* error) { return midden_attach(heap, "second", error); }));
  midden_type_destroy(survive_starvation(
      "a type", [&](midden_error* error) { return midden_type_create(&cell, error); }));
  midden_persistent_destroy(survive_starvation("a persistent", [&](midden_error* error) {
    return midden_persistent_create(mutator, 0, error);
  }));
  midden_root_callback_destroy(survive_starvation("a root callback", [&](midden_error* error) {
    return midden_root_callback_create(
        mutator, cell.name, [](midden_visitor*, void*) {}, nullptr, error);
  }));

  void* const object = midden_allocate(mutator, type, 0);
  midden_persistent* const pin = survive_starvation("a pin", [&](midden_error* error) {
    return midden_pin_create(mutator, reinterpret_cast<midden_word>(object), error);
  });
  survive_starvation("an ID",
                     [&](midden_error* error) { return midden_id_of(mutator, object, error); });
  static constexpr midden_finalizer idle{[](midden_mutator*, const midden_word*, void*) {}, {}};
  survive_starvation("a finalizer", [&](midden_error* error) {
    return midden_add_finalizer(mutator, object, &idle, error);
  });
  midden_path_destroy(survive_starvation("the search for a path", [&](midden_error* error) {
    return midden_why_alive(mutator, object, error);
  }));
  EXPECT_TRUE(midden_collect(mutator, MIDDEN_COLLECTION_MAJOR));
  midden_persistent_destroy(pin);
}

using CApiDeathTest = CApi;

TEST_F(CApiDeathTest, StatesTheBrokenRule) {
  midden_root outer;
  midden_root inner;
  midden_push_root(mutator, &outer, 0);
  midden_push_root(mutator, &inner, 0);
  EXPECT_DEATH(midden_pop_root(mutator, &outer), "last in, first out");
  EXPECT_DEATH(midden_push_root(mutator, &inner, 0), "popped before it is pushed again");
  midden_unwind_roots(mutator, nullptr);

  midden_push_root(mutator, &outer, reinterpret_cast<Word>(midden_allocate(mutator, type, 0)));
  midden_collect(mutator, MIDDEN_COLLECTION_MAJOR);
  EXPECT_DEATH(midden_initialize(mutator, reinterpret_cast<Word*>(outer.word), 0), "only a new");
  midden_pop_root(mutator, &outer);

  auto* const no_map = reinterpret_cast<midden_map*>(midden_allocate_vector(mutator));
  EXPECT_DEATH(midden_map_size(no_map), "points at a map");

  EXPECT_DEATH(midden_leave_no_collection(mutator), "only an open no-collection scope");
  EXPECT_DEATH(midden_collect(mutator, midden_collection{256}), "takes a midden_collection");
  midden_config config;
  EXPECT_DEATH(midden_config_init(&config, sizeof(void*)), "struct_bytes is the size");
}

}  // namespace
}  // namespace midden::test
