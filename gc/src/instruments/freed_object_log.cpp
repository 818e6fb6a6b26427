#include "instruments/freed_object_log.h"

#include <algorithm>
#include <string_view>

namespace midden::inline MIDDEN_FLAVOUR::internal {

void FreedObjectLog::begin_cycle(const Trigger& trigger) {
  const std::lock_guard lock(mutex_);
  this_cycle_ = trigger.cycle;
  this_cycle_count_ = 0;
  try_append(triggers_, trigger);
}

void FreedObjectLog::add(Ref object) {
  const Ref copy = object.header().is_forwarded() ? Ref(object.header().copy()) : Ref();
  const Ref intact = copy != Ref() ? copy : object;
  FreedObject freed{this_cycle_, object, intact.bytes(), copy, {}};
  std::string_view(type_name_of(intact.type()))
      .copy(freed.type_name.data(), freed.type_name.size() - 1);
  const std::lock_guard lock(mutex_);
  if (try_append(freed_log_, freed)) ++this_cycle_count_;
}

void FreedObjectLog::end_cycle() {
  const std::lock_guard lock(mutex_);
  const auto is_too_old = [this](const auto& records) {
    return !records.empty() && this_cycle_ - records.front().cycle > kept_cycles_;
  };
  while (is_too_old(triggers_)) triggers_.pop_front();
  for (; freed_log_.size() > capacity || is_too_old(freed_log_); ++forgotten_) {
    freed_log_.pop_front();
  }
  this_cycle_count_ = 0;
}

std::optional<FreedObject> FreedObjectLog::at(Address address) const {
  const std::lock_guard lock(mutex_);
  for (std::size_t index = freed_log_.size(); index-- != 0;) {
    const FreedObject& freed = freed_log_[index];
    if (address - freed.object.start() < freed.bytes) return with_last_move(index);
  }
  return std::nullopt;
}

std::optional<FreedObject> FreedObjectLog::numbered(Number number) const {
  const std::lock_guard lock(mutex_);
  const std::size_t index = (static_cast<std::uint64_t>(number) - forgotten_) % number_count;
  return index < freed_log_.size() ? std::optional(with_last_move(index)) : std::nullopt;
}

std::optional<Trigger> FreedObjectLog::trigger_of(std::uint64_t cycle) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(triggers_, cycle, &Trigger::cycle);
  return found != triggers_.end() ? std::optional(*found) : std::nullopt;
}

// Returns a record with the object's final address in its cycle. A major may copy an object and
// then compact the copy, and the program never sees the address in between.
FreedObject FreedObjectLog::with_last_move(std::size_t index) const {
  FreedObject freed = freed_log_[index];
  for (++index; index != freed_log_.size() && freed_log_[index].cycle == freed.cycle; ++index) {
    if (freed_log_[index].object != freed.moved_to) continue;
    freed.moved_to = freed_log_[index].moved_to;
    break;
  }
  return freed;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
