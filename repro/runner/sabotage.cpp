#include "repro/runner/sabotage.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "repro/runner/actor.h"

namespace midden::repro {
namespace {

Sabotage sabotage_in_environment() noexcept {
  const char* const name = std::getenv(sabotage_variable);
  if (name == nullptr) return Sabotage::none;
  const auto* const found = std::ranges::find(sabotage_names, name);
  if (found == sabotage_names.end()) {
    std::fprintf(stderr, "%s: no sabotage is called '%s'\n", sabotage_variable, name);
    std::_Exit(2);
  }
  return static_cast<Sabotage>(found - sabotage_names.begin());
}

// This is initialised before main. A function-local static would synchronise the threads that read
// it.
const Sabotage chosen_sabotage = sabotage_in_environment();

volatile std::uint32_t last_thread_to_yield = 0;

Word read_word(const void* address) { return *static_cast<const volatile Word*>(address); }

[[gnu::noinline, clang::no_sanitize("address")]] Word read_word_unseen(const void* address) {
  return *static_cast<const volatile Word*>(address);
}

}  // namespace

bool Actor::sabotage(const Step& step) {
  switch (chosen_sabotage) {
    case Sabotage::none: break;
    case Sabotage::skipped_barrier: return step.op == Op::store && store_without_barrier(step);
    case Sabotage::stale_read:
    case Sabotage::unseen_stale_read:
      if (step.op != Op::minor || !ensure_running()) break;
      if (const void* const unrooted = pointer_in(get(Root{}))) {
        collect(Collection::minor);
        (chosen_sabotage == Sabotage::stale_read ? read_word : read_word_unseen)(unrooted);
        return true;
      }
      break;
    case Sabotage::race:
      if (step.op == Op::yield) last_thread_to_yield = step_.thread;
      break;
    case Sabotage::hidden_root:
      if (step.op == Op::drop && ensure_running())
        hidden_roots_.emplace_back(mutator(), get(step.to));
      break;
    case Sabotage::unpinned_loan:
      if (step.op == Op::await && ensure_running()) lend_to_native_code(Root{});
      break;
  }
  return false;
}

bool Actor::store_without_barrier(const Step& step) {
  if (!ensure_running()) return false;
  const Word holder = get(step.to);
  const std::optional<ObjectSlot> slot = slot_in(holder, step.slot);
  if (!slot) return false;
  Slot* const member = slot->object.member(slot->index);
  if (member == nullptr) return false;

  const Word value = get(step.from);
  const SlotLock lock = lock_slots(holder);
  record(event::Stored{holder, slot->index, value});
  *reinterpret_cast<Word*>(member) = value;
  return true;
}

}  // namespace midden::repro
