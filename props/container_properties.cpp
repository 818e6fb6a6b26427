// The containers' exercise on random bytes, which gives it a share of a campaign's properties lane.

#include <gtest/gtest.h>

#include "props/containers/exercise.h"
#include "props/containers/model.h"
#include "props/generators.h"
#include "props/property.h"

namespace midden::props {
namespace {

TEST(Property, TheContainersFollowTheirModel) {
  check([](Trial& trial) {
    // Words, as rapidcheck takes longer to draw each than the heap takes over its steps.
    const auto words = *rc::gen::container<std::vector<std::uint64_t>>(
        32, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
    containers::Subjects subjects;
    try {
      containers::exercise(
          {reinterpret_cast<const std::uint8_t*>(words.data()), std::span(words).size_bytes()},
          subjects);
    } catch (const containers::Mismatch& mismatch) {
      RC_FAIL(mismatch.what());
    }
    Trial::count({.minors = subjects.minors,
                  .majors = subjects.majors,
                  .objects_moved = subjects.objects_moved});
    for (const containers::SubjectInfo& subject : containers::subject_table) {
      trial.subject(std::string(subject.name), subjects.*subject.count != 0);
    }
  });
}

}  // namespace
}  // namespace midden::props
