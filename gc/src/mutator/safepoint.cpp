#include "mutator/safepoint.h"

#include "midden/observer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

constexpr std::uint32_t running = 0;
constexpr std::uint32_t stopped = MutatorState::stopped;
constexpr std::uint32_t stop_requested = MutatorState::stop_requested;
constexpr std::uint32_t fork_requested = MutatorState::fork_requested;
constexpr std::uint32_t pause_bits = stopped | stop_requested;

// Every change to a status is a read-modify-write, so both sides of a race agree on which came
// first. Acquire and release make the mutator's heap writes visible to the leader, and the leader's
// to the mutator.
constexpr std::memory_order handover = std::memory_order_acq_rel;

bool is_stopped(const MutatorState& mutator) {
  return (mutator.status.load(std::memory_order_acquire) & stopped) != 0;
}

std::uint32_t other_bits(const MutatorState& mutator) {
  return mutator.status.glance() & ~pause_bits;
}

// Changes the status's pause bits from `from` to `to`. Returns false only if they were not `from`.
bool try_change(MutatorState& mutator, std::uint32_t from, std::uint32_t to) {
  std::uint32_t expected = other_bits(mutator) | from;
  while (!mutator.status.compare_exchange(expected, (expected & ~pause_bits) | to, handover)) {
    if ((expected & pause_bits) != from) return false;
  }
  return true;
}

}  // namespace

Safepoint::Safepoint(const Config& config, SharedProbes& probes)
    : config_(config), probes_(probes) {}

void Safepoint::attach(MutatorState& mutator) {
  const platform::Lock lock(mutex_);
  if (leader_ == nullptr) {
    mutator.status.set_exclusive(standing_bits_ | running);
    mutators_.push_back(mutator);
    return;
  }
  probes_.hit(Probe::attach_during_pause);
  mutator.status.set_exclusive(standing_bits_ | stopped | stop_requested);
  arriving_.push_back(mutator);
  sleep_until_resumed(mutator);
}

void Safepoint::detach(MutatorState& mutator) {
  const platform::Lock lock(mutex_);
  if (leader_ != nullptr) {
    probes_.hit(Probe::detach_while_awaited);
    stop_as_requested(mutator);
  }
  mutator.unlink();
}

void Safepoint::enter_native(MutatorState& mutator) {
  if (try_change(mutator, running, stopped)) return;
  const platform::Lock lock(mutex_);
  probes_.hit(Probe::native_entry_while_awaited);
  stop_as_requested(mutator);
}

void Safepoint::leave_native(MutatorState& mutator) {
  if (try_change(mutator, stopped, running)) return;
  const platform::Lock lock(mutex_);
  // Try again, because the pause may have ended while this thread waited for the lock.
  if (try_change(mutator, stopped, running)) return;
  probes_.hit(Probe::native_return_during_pause);
  sleep_until_resumed(mutator);
}

void Safepoint::park(MutatorState& mutator) {
  const platform::Lock lock(mutex_);
  probes_.hit(Probe::mutator_parked);
  stop_as_requested(mutator);
  sleep_until_resumed(mutator);
}

bool Safepoint::try_stop_world(MutatorState& leader) {
  const platform::Lock lock(mutex_);
  if (leader_ != nullptr) {
    probes_.hit(Probe::pause_contended);
    stop_as_requested(leader);
    sleep_until_resumed(leader);
    return false;
  }
  leader_ = &leader;
  request_stops(leader);
  await_stops(leader);
  all_stopped_.wait(mutex_, [this] { return (standing_bits_ & fork_requested) == 0; });
  world_is_stopped_ = true;
  return true;
}

void Safepoint::resume_world(MutatorState& leader) {
  const platform::Lock lock(mutex_);
  mutators_.splice(arriving_);
  for (MutatorState& mutator : mutators_) {
    if (&mutator == &leader) continue;
    mutator.status.exchange(other_bits(mutator) | (mutator.asleep ? running : stopped), handover);
  }
  leader_ = nullptr;
  world_is_stopped_ = false;
  resumed_.notify_all();
}

void Safepoint::begin_fork() {
  standing_bits_ |= fork_requested;
  for (List<MutatorState>* const list : {&mutators_, &arriving_}) {
    for (MutatorState& mutator : *list) {
      mutator.status.fetch_or(fork_requested, handover);
      mutator.close_fast_path();
    }
  }
}

void Safepoint::end_fork() {
  standing_bits_ &= ~fork_requested;
  for (List<MutatorState>* const list : {&mutators_, &arriving_}) {
    for (MutatorState& mutator : *list) mutator.status.fetch_and(~fork_requested, handover);
  }
  all_stopped_.notify_all();
}

void Safepoint::forget_waiters() {
  all_stopped_.forget_waiters();
  resumed_.forget_waiters();
  mutators_.splice(arriving_);
}

void Safepoint::restart_in_child(bool keeps_pause) {
  if (!keeps_pause) leader_ = nullptr;
  awaited_ = 0;
  for (MutatorState& mutator : mutators_) {
    if (!keeps_pause) {
      mutator.status.fetch_and(~stop_requested, handover);
    } else if (&mutator != leader_ && !is_stopped(mutator)) {
      ++awaited_;
    }
  }
}

void Safepoint::request_stops(const MutatorState& leader) {
  for (MutatorState& mutator : mutators_) {
    if (&mutator == &leader) continue;
    if ((mutator.status.fetch_or(stop_requested, handover) & stopped) != 0) {
      probes_.hit(Probe::pause_beside_native);
      continue;
    }
    if (mutator.asleep) probes_.hit(Probe::pause_before_sleeper_woke);
    ++awaited_;
    mutator.named_as_slow = false;
    mutator.close_fast_path();
  }
}

void Safepoint::await_stops(const MutatorState& leader) {
  const auto all_stopped = [this] { return awaited_ == 0; };
  if (all_stopped()) return;
  const std::chrono::milliseconds patience = config_.slow_mutator_after;
  if (all_stopped_.wait(mutex_, all_stopped, platform::now() + patience)) return;

  Observer plain;
  Observer& observer = config_.observer != nullptr ? *config_.observer : plain;
  while (MutatorState* const slow = next_slow_mutator(leader)) {
    probes_.hit(Probe::slow_mutator_named);
    slow->named_as_slow = true;
    const auto name = slow->name;
    // Release the lock, because the observer may fork, or wait for a thread that is forking.
    const platform::Unlock unlocked(mutex_);
    observer.on_slow_mutator(name.data(), patience);
  }
  all_stopped_.wait(mutex_, all_stopped);
}

MutatorState* Safepoint::next_slow_mutator(const MutatorState& leader) {
  for (MutatorState& mutator : mutators_) {
    if (&mutator != &leader && !mutator.named_as_slow && !is_stopped(mutator)) return &mutator;
  }
  return nullptr;
}

void Safepoint::stop_as_requested(MutatorState& mutator) {
  const std::uint32_t before = mutator.status.fetch_or(stopped, handover);
  MIDDEN_ASSERT((before & pause_bits) == stop_requested && awaited_ != 0,
                "a pause awaits every running mutator");
  if (--awaited_ == 0) all_stopped_.notify_all();
}

void Safepoint::sleep_until_resumed(MutatorState& mutator) {
  mutator.asleep = true;
  resumed_.wait(mutex_, [&] { return !is_stopped(mutator); });
  mutator.asleep = false;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
