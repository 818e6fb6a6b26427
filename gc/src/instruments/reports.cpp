#include "instruments/reports.h"

#include <cinttypes>
#include <cstdio>

namespace midden::inline MIDDEN_FLAVOUR::internal {

void print_fate(const char* subject, const FreedObject& freed,
                const std::optional<Trigger>& trigger) {
  std::fprintf(stderr, "  %s %s (%zu bytes) at %p\n  %s #%" PRIu64, subject, freed.type_name.data(),
               freed.bytes, freed.object.pointer(),
               trigger ? name_of(trigger->kind).data() : "collection", freed.cycle);
  if (freed.moved_to != Ref()) {
    std::fprintf(stderr, " moved it to %p\n", freed.moved_to.pointer());
  } else {
    std::fputs(" freed it\n", stderr);
  }
}

void print_trigger(const std::optional<Trigger>& trigger, platform::Symbols symbols) {
  if (!trigger) return;
  const std::string_view kind = name_of(trigger->kind);
  const std::string_view cause = name_of(trigger->cause);
  std::fprintf(stderr, "  %.*s #%" PRIu64 " was triggered here, by mutator \"%s\" (%.*s",
               static_cast<int>(kind.size()), kind.data(), trigger->cycle,
               trigger->mutator_name.data(), static_cast<int>(cause.size()), cause.data());
  if (trigger->cause == Cause::zeal) std::fprintf(stderr, " point %" PRIu64, trigger->zeal_point);
  std::fputs("):\n", stderr);
  trigger->stack.print(symbols, platform::Frames::from_embedder);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
