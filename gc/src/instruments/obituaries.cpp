#include "instruments/obituaries.h"

#include <algorithm>
#include <new>
#include <string_view>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

template <class Record>
bool try_append(std::deque<Record>& records, const Record& record) {
  try {
    records.push_back(record);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

void Obituaries::begin_cycle(const Trigger& trigger) {
  const std::lock_guard lock(mutex_);
  this_cycle_ = trigger.cycle;
  this_cycle_count_ = 0;
  try_append(triggers_, trigger);
}

void Obituaries::add(Ref object) {
  const Ref copy = object.header().is_forwarded() ? Ref(object.header().copy()) : Ref();
  const Ref intact = copy != Ref() ? copy : object;
  Obituary obituary{this_cycle_, object, intact.bytes(), copy, {}};
  std::string_view(type_name_of(intact.type()))
      .copy(obituary.type_name.data(), obituary.type_name.size() - 1);
  const std::lock_guard lock(mutex_);
  if (try_append(obituaries_, obituary)) ++this_cycle_count_;
}

void Obituaries::end_cycle() {
  const std::lock_guard lock(mutex_);
  const auto is_too_old = [this](const auto& records) {
    return !records.empty() && this_cycle_ - records.front().cycle > kept_cycles_;
  };
  while (is_too_old(triggers_)) triggers_.pop_front();
  for (; obituaries_.size() > capacity || is_too_old(obituaries_); ++forgotten_) {
    obituaries_.pop_front();
  }
  this_cycle_count_ = 0;
}

std::optional<Obituary> Obituaries::at(Address address) const {
  const std::lock_guard lock(mutex_);
  for (std::size_t index = obituaries_.size(); index-- != 0;) {
    const Obituary& obituary = obituaries_[index];
    if (address - obituary.object.start() < obituary.bytes) return with_last_move(index);
  }
  return std::nullopt;
}

std::optional<Obituary> Obituaries::numbered(Number number) const {
  const std::lock_guard lock(mutex_);
  const std::size_t index = (static_cast<std::uint64_t>(number) - forgotten_) % number_count;
  return index < obituaries_.size() ? std::optional(with_last_move(index)) : std::nullopt;
}

std::optional<Trigger> Obituaries::trigger_of(std::uint64_t cycle) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(triggers_, cycle, &Trigger::cycle);
  return found != triggers_.end() ? std::optional(*found) : std::nullopt;
}

// A major may copy an object and then compact the copy. The program never saw the place between.
Obituary Obituaries::with_last_move(std::size_t index) const {
  Obituary obituary = obituaries_[index];
  for (++index; index != obituaries_.size() && obituaries_[index].cycle == obituary.cycle;
       ++index) {
    if (obituaries_[index].object != obituary.moved_to) continue;
    obituary.moved_to = obituaries_[index].moved_to;
    break;
  }
  return obituary;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
