// Runs the containers' fuzzer on random bytes, so that a campaign's properties lane tests them too.

#include "props/containers/exercise.h"
#include "props/generators.h"
#include "props/property.h"

namespace midden::props {
namespace {

MIDDEN_PROPERTY(TheContainersFollowTheirModel) {
  // The input is drawn as words, because drawing it byte by byte would take longer than running it.
  const auto words = *rc::gen::container<std::vector<std::uint64_t>>(
      32, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  containers::Subjects subjects;
  if (const auto failure = containers::exercise({bytes, std::span(words).size_bytes()}, subjects))
    RC_FAIL(*failure);
  report_to_campaign({.minors = subjects.minors,
                      .majors = subjects.majors,
                      .objects_moved = subjects.objects_moved});
  for (const auto& [name, count] : subjects.by_name()) trial.subjects[name] = count != 0;
}

}  // namespace
}  // namespace midden::props
